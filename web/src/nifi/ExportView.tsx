import { Download } from "lucide-react";
import { useEffect } from "react";
import { queries } from "../api/client";
import type { Schema } from "../api/types";
import { type FlowModel, root } from "../flow/model";
import { onFlow, useModel } from "../flow/open";
import { count } from "../i18n/format";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/Empty";
import { Notice } from "../ui/Notice";
import { saveFile } from "../ui/saveFile";
import { Findings } from "./Findings";
import { leadTo } from "./KeptReport";
import { t } from "./words";

/** Where a step and a service have one path, it is the step's. */
function idsByPath(model: FlowModel): Map<string, string> {
  const parts = [...model.parts.values()].filter(({ id, kind }) => id !== root && kind !== "label");
  parts.sort((a, b) => Number(b.kind === "service") - Number(a.kind === "service"));
  return new Map(
    parts.map((part) => [[...model.pathTo(part.group).slice(1), part].map(({ name }) => name).join("/"), part.id]),
  );
}

function Verdict({ lacking, needed }: { lacking: number; needed: number }) {
  if (lacking > 0) return <Notice tone="pressure">{t("niFiLacks", { count: lacking, number: count(lacking) })}</Notice>;
  if (needed > 0) return <Notice>{t("niFiNeeds", { count: needed, number: count(needed) })}</Notice>;
  return <Notice tone="added">{t("niFiHasAll")}</Notice>;
}

function Exported({ file, definition, report }: Schema<"NifiExported">) {
  const ids = idsByPath(useModel());
  const placed = (all: Schema<"NifiFinding">[]) => all.map((one) => ({ ...one, part: ids.get(one.component) }));
  return (
    <div className="stack">
      <header className="row">
        <div className="grow">
          <h2>{t("export")}</h2>
          <p className="soft">{t("exportHelp")}</p>
        </div>
        <Button kind="primary" icon={Download} onClick={() => saveFile(file, definition)}>
          {t("download")}
        </Button>
      </header>
      <Verdict lacking={report.unsupported.length} needed={report.needs.length} />
      <Findings title={t("lacking")} help={t("lackingHelp")} findings={placed(report.unsupported)} lead={leadTo} />
      <Findings title={t("toSet")} help={t("toSetHelp")} findings={placed(report.needs)} lead={leadTo} />
      <Findings notes title={t("notes")} help={t("notesHelp")} findings={placed(report.notes)} lead={leadTo} />
    </div>
  );
}

/** What NiFi would lack of the open flow, and the file for it. */
export function ExportView() {
  const { id, revision } = useModel();
  const query = queries.useQuery(
    "get",
    "/flows/{flow}/nifi/export",
    { params: onFlow(id) },
    { gcTime: 0, refetchOnWindowFocus: false },
  );
  const { data, refetch } = query;
  const isBehind = data !== undefined && data.revision < revision;
  useEffect(() => void (isBehind && refetch()), [isBehind, refetch]);
  return (
    <Loaded query={{ data: isBehind ? undefined : data, error: query.error, refetch }}>
      {(exported) => <Exported {...exported} />}
    </Loaded>
  );
}
