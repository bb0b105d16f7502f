import clsx from "clsx";
import { useId } from "react";
import { Input, Select, TextArea, useControl } from "../ui/Field";
import { common } from "../ui/words";
import styles from "./Field.module.css";
import type { FieldValue } from "./inspection";
import type { Spec } from "./settings";
import { t } from "./words";

export interface ControlProps {
  spec: Spec;
  field: FieldValue;
}

const units: Record<string, readonly string[] | undefined> = {
  period: ["ms", "sec", "min", "hours", "days"],
  size: ["B", "KB", "MB", "GB"],
};

const examples: Record<string, string | undefined> = { period: "30 sec", size: "64 KB" };

export function hintOf({ spec, field }: ControlProps): string | undefined {
  const example = examples[spec.type];
  if (field.mixed) return t("differs");
  if (field.value === "" && !spec.keepEmpty) return t("emptyText");
  return spec.default ?? spec.hint ?? (example && t("suchAs", { example }));
}

export const typeInto = ({ spec, field }: ControlProps, text: string): void =>
  field.set(text === "" && !spec.keepEmpty ? null : text);

/** Choosing the default unsets a field, unless the flow spells it out. */
const choose = ({ spec, field }: ControlProps, value: string) =>
  field.set(value === "" || (value === spec.default && field.saved !== value) ? null : value);

const matching = ({ options = [] }: Spec, value: string | null | undefined) =>
  options.find((option) => option.value.toLowerCase() === value?.toLowerCase());

const booleans = () => [
  { value: "true", label: common("yes") },
  { value: "false", label: common("no") },
];

/** Whether a list or a switch can show the value. It cannot show a parameter or an expression. */
export const isListed = ({ spec, field }: ControlProps): boolean =>
  (spec.type === "boolean" || !!spec.options) && !/[#$]\{/.test(field.value ?? "");

function Choice(props: ControlProps) {
  const { spec, field } = props;
  const options = (spec.options ?? []).map((option) =>
    option.value === spec.default ? { ...option, label: t("asDefault", { value: option.label }) } : option,
  );
  if (field.value && !matching(spec, field.value)) options.push({ value: field.value, label: field.value });
  const fallback = field.mixed ? undefined : matching(spec, spec.default);
  const unset = field.mixed ? t("differs") : (spec.default ?? t(spec.required ? "choose" : "notSet"));
  return (
    <Select
      className={clsx(field.value === null && styles.unset)}
      disabled={field.readOnly}
      value={matching(spec, field.value)?.value ?? (field.value || fallback?.value || "")}
      options={fallback ? options : [{ value: "", label: unset }, ...options]}
      onChange={(value) => choose(props, value)}
    />
  );
}

function Switch(props: ControlProps) {
  const { spec, field } = props;
  const on = (field.value ?? spec.default)?.toLowerCase() === "true";
  return (
    <input
      type="checkbox"
      role="switch"
      aria-checked={on}
      {...useControl()}
      className={styles.switch}
      checked={on}
      disabled={field.readOnly}
      onChange={() => choose(props, String(!on))}
    />
  );
}

export const isSwitch = ({ spec, field }: ControlProps): boolean =>
  spec.type === "boolean" &&
  spec.default !== undefined &&
  !field.mixed &&
  /^(true|false)$/i.test(field.value ?? spec.default);

export function ListedControl(props: ControlProps) {
  if (isSwitch(props)) return <Switch {...props} />;
  return <Choice {...props} spec={{ options: booleans(), ...props.spec }} />;
}

/** What is stored is never shown. Leaving the box empty keeps it. */
export function SecretControl({ field, stored }: { field: FieldValue; stored: boolean }) {
  const text = stored && !field.changed ? "" : (field.value ?? "");
  const kept = stored && !field.changed;
  return (
    <Input
      type={/^(\w+ )?[#$]\{/.test(text) ? "text" : "password"}
      autoComplete="new-password"
      readOnly={field.readOnly}
      placeholder={kept ? t(field.readOnly ? "stored" : "storedSecret") : field.mixed ? t("differs") : t("notSet")}
      value={text}
      onChange={(typed) => (typed === "" && stored ? field.revert() : field.set(typed || null))}
      onPaste={(event) => {
        // An input drops line breaks, which a private key needs.
        const pasted = event.clipboardData.getData("text/plain");
        if (field.readOnly || !pasted.trim().includes("\n")) return;
        event.preventDefault();
        field.set(pasted);
      }}
    />
  );
}

export function TextControl(props: ControlProps) {
  const { spec, field } = props;
  const listId = useId();
  const value = field.value ?? "";
  const shared = {
    value,
    readOnly: field.readOnly,
    placeholder: hintOf(props),
    onChange: (text: string) => typeInto(props, text),
  };
  if (spec.type === "pixels") return <Input {...shared} type="number" min={0} step={8} />;
  if (spec.type === "lines") return <TextArea {...shared} />;
  const number = /^\d+(\.\d+)?/.exec(value)?.[0];
  const suggestions = spec.suggestions ?? units[spec.type]?.flatMap((unit) => (number ? `${number} ${unit}` : []));
  if (suggestions) {
    return (
      <>
        <Input {...shared} list={listId} />
        <datalist id={listId}>
          {suggestions.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      </>
    );
  }
  // An input would drop the line breaks of a value. One that is typed by habit would go unseen, so it needs Shift.
  return (
    <TextArea
      {...shared}
      rows={1}
      spellCheck={false}
      className={styles.line}
      onKeyDown={(event) => {
        const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.nativeEvent.isComposing);
        if (event.key === "Enter" && plain && !value.includes("\n")) event.preventDefault();
      }}
    />
  );
}
