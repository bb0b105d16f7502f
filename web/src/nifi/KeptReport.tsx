import { useState } from "react";
import { answer, api } from "../api/client";
import { allows } from "../api/rights";
import { attempt, useAction } from "../api/useAction";
import { runCommand } from "../app/commands";
import { usePreferences } from "../app/preferences";
import { useMe } from "../app/session";
import { applyEdits, change } from "../flow/edits";
import { currentModel, onFlow, useModel } from "../flow/open";
import { reveal, useView } from "../flow/view";
import { dateTime } from "../i18n/format";
import { jumpTo } from "../inspector/findings";
import { propertiesOf, propertyField } from "../inspector/saved";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { common } from "../ui/words";
import styles from "./nifi.module.css";
import { describeFile, ReportView } from "./ReportView";
import type { Entry, Finding, Report } from "./reports";
import { ValueInput } from "./ValueInput";
import { t } from "./words";

/** Shows a part beside the report, with a property of it that is set or at fault. */
export function leadTo(part: string, property?: string): void {
  const model = currentModel();
  const isShown = [
    ...propertiesOf(model, part).map(({ name }) => name),
    ...model.problemsOf(part).map((one) => one.property),
  ];
  useView.setState({ drawerFills: false });
  jumpTo({ target: part, field: property && isShown.includes(property) ? propertyField(property) : undefined });
}

function leadToState(part: string): void {
  useView.setState({ drawerFills: false });
  usePreferences.setState({ inspectorOpen: true });
  reveal(part, "state");
}

function SaveValue({ need, name, group }: { need: Finding; name: string; group: string }) {
  const [value, setValue] = useState("");
  const save = useAction(async () => {
    const op = need.declared?.secret ? "set-secret" : "set-parameter";
    if (await applyEdits([{ op, group, name, value }], t("setValue", { parameter: name }))) setValue("");
  });
  return (
    <form
      className="stack-tight"
      onSubmit={(event) => {
        event.preventDefault();
        if (value) void save.run();
      }}
    >
      <div className="row">
        <ValueInput need={need} value={value} onChange={setValue} />
        <Button type="submit" busy={save.busy}>
          {common("save")}
        </Button>
      </div>
      {save.problem && <Notice tone="error">{save.problem.detail}</Notice>}
    </form>
  );
}

/** Without entries it is the whole report. */
function dismiss(group: string, comment: string, entries?: string[]) {
  const [params, body] = [onFlow(), { group, comment, entries }];
  const request = change(
    (terms) => answer(api.POST("/flows/{flow}/nifi/reports/dismiss", { params, body: { ...terms, ...body } })),
    { touches: [] },
  );
  return attempt(request);
}

/** The report of an import, as a list to work through. */
export function KeptReport({ report }: { report: Report }) {
  const model = useModel();
  const isAdmin = allows(useMe().rights, "admin");
  const { group, file, user, time } = report;
  const fieldFor = (need: Finding) =>
    need.parameter &&
    need.declared &&
    !need.settled &&
    model.may("edit", need.declared.group) && (
      <SaveValue need={need} name={need.parameter} group={need.declared.group} />
    );
  const editable = model.may("edit", group);
  const tick = (done: readonly Entry[]) => {
    const comment = t("ticked", { what: done[0]?.component || t("wholeFlow") });
    return dismiss(
      group,
      comment,
      done.flatMap(({ entry }) => entry ?? []),
    );
  };
  const grant = isAdmin && (
    <Button small className={styles.start} onClick={() => runCommand("host")}>
      {t("allowHost")}
    </Button>
  );
  return (
    <article className="stack-tight" aria-label={model.nameOf(group)}>
      <header className="row">
        <h2 className="clip">{model.nameOf(group)}</h2>
        <p className="soft clip grow" title={t("importedBy", { user, time: dateTime(time) })}>
          {[file, describeFile(report)].filter(Boolean).join(" · ")}
        </p>
        {editable && (
          <Button small kind="quiet" onClick={() => dismiss(group, t("putAway"))}>
            {t("putAway")}
          </Button>
        )}
      </header>
      <ReportView
        report={report}
        lead={leadTo}
        leadToState={leadToState}
        tick={editable ? tick : undefined}
        fieldFor={fieldFor}
        grant={grant}
      />
    </article>
  );
}
