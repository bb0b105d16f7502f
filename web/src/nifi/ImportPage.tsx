import { Lock } from "lucide-react";
import { useEffect } from "react";
import { answer, api } from "../api/client";
import { allows } from "../api/rights";
import { flowPath, go } from "../app/location";
import { useMe } from "../app/session";
import { Empty } from "../ui/Empty";
import { Card, Page } from "../ui/Page";
import { common } from "../ui/words";
import { type Destination, ImportForm } from "./ImportForm";
import { holdFile } from "./incoming";
import { useDroppedFile } from "./useDroppedFile";
import { t } from "./words";

const newFlow = (): Destination => ({
  outcome: t("asFlow"),
  nameLabel: t("flowName"),
  preview: (upload) => answer(api.POST("/nifi/import", { body: { ...upload, dryRun: true } })),
  async make(body) {
    const { flow } = await answer(api.POST("/nifi/import", { body }));
    if (flow) go(flowPath(flow, { drawer: "nifi" }));
  },
  cancel: () => go("/"),
});

export default function ImportPage() {
  const mayCreate = allows(useMe().rights, "edit");
  useDroppedFile(holdFile, mayCreate);
  useEffect(() => () => holdFile(undefined), []);
  return (
    <Page title={t("title")} about={t("about")}>
      {mayCreate ? (
        <Card>
          <ImportForm to={newFlow()} />
        </Card>
      ) : (
        <Empty icon={Lock} title={common("forbidden")} />
      )}
    </Page>
  );
}
