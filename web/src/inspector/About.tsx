import { Replace } from "lucide-react";
import { edit } from "../flow/edits";
import type { Processor, Service } from "../flow/model";
import { splitType } from "../flow/types";
import { list } from "../i18n/format";
import { Facts } from "../ui/Page";
import { ask } from "../ui/questions";
import { common } from "../ui/words";
import type { Component } from "./catalog";
import { changeEntries } from "./draft";
import styles from "./Inspector.module.css";
import { useMay } from "./inspection";
import { Section } from "./Section";
import { isWithin } from "./saved";
import { TypePicker } from "./TypePicker";
import { t } from "./words";

type Typed = Processor | Service;

async function changeType({ id, name }: Typed, type: string): Promise<void> {
  if (!(await ask({ title: t("retypeAsk", { name, type }), details: [t("retype.help")], yes: t("retype") }))) return;
  if (!(await edit([{ op: "set", id, type }], t("retyped", { name, type })))) return;
  changeEntries((entries) => entries.filter(({ target, field }) => target !== id || !isWithin(field, "properties")));
}

export function ChangeType({ part }: { part: Typed }) {
  return (
    useMay("edit", [part.id]) && (
      <TypePicker
        small
        icon={Replace}
        className={styles.start}
        label={t("retype")}
        fits={({ kind, type }) =>
          (kind === "service") === (part.kind === "service") && type !== splitType(part.type).name
        }
        onPick={(type) => changeType(part, type)}
      >
        {t("retype")}
      </TypePicker>
    )
  );
}

export function About({ part, component }: { part: Typed; component: Component }) {
  const { type, version, origin, help, aliases, writes, restricted, restrictedBySetting } = component;
  const machine = restricted ? t("machine.always") : restrictedBySetting && t("machine.bySetting");
  return (
    <Section id="about" title={t("about")} summary={`${origin} ${version}`} folded>
      <p className="prose">{help}</p>
      <Facts
        facts={[
          [common("type"), type],
          [t("version"), version],
          [t("origin"), origin],
          [t("aliases"), list(aliases)],
          [t("writes"), writes.length > 0 && <code key="writes">{writes.join(", ")}</code>],
          [t("machine"), machine],
          [t("id"), <code key="id">{part.id}</code>],
        ]}
      />
      <ChangeType part={part} />
    </Section>
  );
}
