import clsx from "clsx";
import { Import } from "lucide-react";
import { useParam } from "../app/location";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/Empty";
import { useSituation } from "../workbench/situation";
import { ExportView } from "./ExportView";
import { ImportHere } from "./ImportHere";
import { importHere } from "./incoming";
import { KeptReport } from "./KeptReport";
import styles from "./nifi.module.css";
import { useReports } from "./reports";
import { t } from "./words";

function Reports({ editable }: { editable: boolean }) {
  const another = editable && <Button onClick={() => importHere()}>{t("title")}</Button>;
  return (
    <Loaded query={useReports()}>
      {({ reports }) =>
        reports.length === 0 ? (
          <Empty icon={Import} title={t("noReports")} actions={another}>
            {t("noReportsHelp")}
          </Empty>
        ) : (
          reports.map((report) => <KeptReport key={report.group} report={report} />)
        )
      }
    </Loaded>
  );
}

/** An import that waits, the reports of those that were made, or an export. */
export default function NiFiPanel() {
  const { editable } = useSituation();
  const view = useParam("nifi");
  return (
    <div key={view} className={clsx("stack", styles.panel)}>
      {view === "export" ? (
        <ExportView />
      ) : view === "import" && editable ? (
        <ImportHere />
      ) : (
        <Reports editable={editable} />
      )}
    </div>
  );
}
