import { edit } from "../flow/edits";
import type { Processor, Service } from "../flow/model";
import { builtIn, splitType } from "../flow/types";
import { Field, Select } from "../ui/Field";
import { useCatalog } from "./catalog";
import { useMay } from "./inspection";
import { t } from "./words";

const newest = "";

/** Holds a plug-in's part to one version, or lets it follow the newest. It takes effect at once. */
export function PluginVersion({ part }: { part: Processor | Service }) {
  const { name, version: held = newest } = splitType(part.type);
  const listed = useCatalog().data?.components.find(({ type }) => type === name);
  const editable = useMay("edit", [part.id]);
  const versions = listed?.versions ?? [];
  if (!listed?.plugin) return null;
  const options = [
    { value: newest, label: t("version.newest", { version: listed.version }) },
    ...versions.map((value) => ({ value, label: value === builtIn ? t("version.builtin") : value })),
    ...(held && !versions.includes(held) ? [{ value: held, label: t("version.gone", { version: held }) }] : []),
  ];
  const choose = (version: string) => {
    const type = version === newest ? name : `${name}@${version}`;
    return edit([{ op: "set", id: part.id, type }], t("retyped", { name: part.name, type }));
  };
  return (
    <Field label={t("version.of", { plugin: listed.plugin })} help={t("version.help")}>
      <Select disabled={!editable} options={options} value={held} onChange={choose} />
    </Field>
  );
}
