import type { ReactNode } from "react";
import { count } from "../i18n/format";
import { Notice } from "../ui/Notice";
import { Badge } from "../ui/State";
import { Findings, Item, type Lead, LeftBadge, PlaceChip, Places, ReportPart, TickButton } from "./Findings";
import styles from "./nifi.module.css";
import { type Finding, findingsLeft, type Report, type Tick, unsettled } from "./reports";
import { t } from "./words";

/** "NiFi 1.28 · template · 12 processors" */
export const describeFile = ({ nifiVersion, format, processors }: Report): string =>
  [
    format.startsWith("MiNiFi") || !/^\d/.test(nifiVersion) ? "" : `NiFi ${nifiVersion}`,
    format,
    t("processors", { count: processors, number: count(processors) }),
  ]
    .filter(Boolean)
    .join(" · ");

function Verdict({ report, lead }: { report: Report; lead: Lead }) {
  const [left, toMove] = [findingsLeft(report), unsettled(report.positions)];
  const found = report.unsupported.length + report.needs.length;
  if (left + toMove === 0) return <Notice tone="added">{t(found > 0 ? "allSettled" : "allCarried")}</Notice>;
  return (
    <Notice tone="pressure">
      <div className="stack-tight">
        {left > 0 && <p>{t("leftToDo", { count: left, number: count(left) })}</p>}
        {toMove > 0 && <p>{t("toMove", { count: toMove, number: count(toMove) })}</p>}
        {left > 0 && report.startable.length > 0 && (
          <div className="row wrap">
            {t("startable")}
            <Places places={report.startable} lead={lead} />
          </div>
        )}
      </div>
    </Notice>
  );
}

function Positions({ positions, lead, tick }: { positions: Report["positions"]; lead: Lead; tick: Tick }) {
  if (positions.length === 0) return null;
  const left = unsettled(positions);
  return (
    <ReportPart open={left > 0} title={t("positions")} help={t("positionsHelp")} badge={<LeftBadge left={left} />}>
      <ul className={styles.items}>
        {positions.map((position) => (
          <Item key={position.component} look={position.settled ? "settled" : "open"}>
            <Places places={[position]} lead={lead} />
            <p className="prose">{position.find}</p>
            <code className="prose soft">{position.command}</code>
            <TickButton entries={[position]} tick={tick} />
          </Item>
        ))}
      </ul>
    </ReportPart>
  );
}

function Scripts({ scripts, lead }: { scripts: Report["scripts"]; lead: Lead }) {
  if (scripts.length === 0) return null;
  return (
    <ReportPart title={t("scripts")} help={t("scriptsHelp")} badge={<Badge>{count(scripts.length)}</Badge>}>
      <ul className={styles.items}>
        {scripts.map((script) => (
          <Item key={script.component} look="note">
            <div className="row wrap">
              <PlaceChip place={script} lead={lead} />
              <span>{script.language}</span>
              <span className="soft prose">
                {script.file
                  ? t("scriptFile", { file: script.file })
                  : t("lines", { count: script.lines, number: count(script.lines) })}
              </span>
            </div>
          </Item>
        ))}
      </ul>
    </ReportPart>
  );
}

interface ReportViewProps {
  report: Report;
  lead?: Lead;
  /** Leads to where a source is moved. */
  leadToState?: Lead;
  tick?: Tick;
  /** A field for the value that a need asks for. */
  fieldFor(need: Finding): ReactNode;
  /** What gives the grant to use the machine. */
  grant?: ReactNode;
}

/** What an import met, the most pressing first. */
export function ReportView({ report, lead, leadToState, tick, fieldFor, grant }: ReportViewProps) {
  const { unsupported, needs, needsHost, notes, scripts, positions } = report;
  return (
    <div className="stack">
      <Verdict report={report} lead={lead} />
      <Findings title={t("unsupported")} help={t("unsupportedHelp")} findings={unsupported} lead={lead} tick={tick} />
      <Findings title={t("needs")} help={t("needsHelp")} findings={needs} lead={lead} tick={tick} remedy={fieldFor} />
      <Findings title={t("needsHost")} help={t("needsHostHelp")} findings={needsHost} lead={lead}>
        {grant}
      </Findings>
      <Positions positions={positions} lead={leadToState} tick={tick} />
      <Scripts scripts={scripts} lead={lead} />
      <Findings notes title={t("notes")} help={t("notesHelp")} findings={notes} lead={lead} />
    </div>
  );
}
