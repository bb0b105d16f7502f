import { Check } from "lucide-react";
import { edit } from "../flow/edits";
import type { Processor, Service } from "../flow/model";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { ask } from "../ui/questions";
import { ChangeType } from "./About";
import { useMay } from "./inspection";
import { t } from "./words";

async function clear({ id, name, placeholder = "" }: Processor | Service): Promise<void> {
  const question = { title: t("unplaceAsk", { name }), details: [placeholder, t("unplace.help")], yes: t("unplace") };
  if (await ask(question)) await edit([{ op: "set", id, placeholder: "" }], t("unplaced", { name }));
}

/** Its problem as a whole would only repeat its reason. */
export const explainsItself = ({ placeholder, unknown, importNote }: Processor | Service): boolean =>
  !!(placeholder || (unknown && importNote));

/** Says why a part from NiFi cannot start, and offers the ways out. */
export function Placeholder({ part }: { part: Processor | Service }) {
  const editable = useMay("edit", [part.id]);
  const { importNote, placeholder, unknown } = part;
  const reasons = [importNote, placeholder && !importNote?.includes(placeholder) && placeholder].filter(Boolean);
  return (
    <section aria-label={t("placeholder")} className="stack-tight">
      <Notice tone="pressure">
        <div className="stack-tight">
          <b>{t("placeholder")}</b>
          {reasons.length > 0 && <p>{reasons.join("\n")}</p>}
          <p className="small">
            {t(unknown ? "placeholder.unknown" : placeholder ? "placeholder.held" : "placeholder.mend")}
          </p>
        </div>
      </Notice>
      <div className="row wrap">
        <ChangeType part={part} />
        {editable && placeholder && (
          <Button small icon={Check} onClick={() => clear(part)}>
            {t("unplace")}
          </Button>
        )}
      </div>
    </section>
  );
}
