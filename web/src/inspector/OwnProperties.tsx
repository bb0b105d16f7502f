import { ArrowDown, ArrowUp, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useModel } from "../flow/open";
import { Button } from "../ui/Button";
import { Field, Input } from "../ui/Field";
import { matches } from "../ui/Search";
import { common } from "../ui/words";
import type { Component, Property } from "./catalog";
import { draft } from "./draft";
import { anchorOf, focusField } from "./focus";
import { useField, useInspection, useReader } from "./inspection";
import { PropertyField } from "./PropertyField";
import { listOf, listText, propertiesOf, propertyField, splitField } from "./saved";
import { t } from "./words";

const plainText: Property = { name: "", aliases: [], help: "", type: "text", required: false, sensitive: false };

interface NameFormProps {
  label: string;
  help?: string;
  submit: string;
  initial?: string;
  isTaken(name: string): boolean;
  onName(name: string): void;
}

function NameForm({ label, help, submit, initial = "", isTaken, onName }: NameFormProps) {
  const [text, setText] = useState(initial);
  const name = text.trim();
  const taken = name !== initial && isTaken(name);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!name || taken) return;
        onName(name);
        setText("");
      }}
    >
      <Field label={label} help={help} error={taken ? t("propertyTaken") : undefined}>
        <div className="row">
          <Input autoFocus={initial !== ""} placeholder={t("itsName")} value={text} onChange={setText} />
          <Button type="submit" icon={initial ? undefined : Plus}>
            {submit}
          </Button>
        </div>
      </Field>
    </form>
  );
}

interface OwnPropertiesProps {
  part: string;
  component: Component | null;
  filter?: string;
  /** It offers to add one. */
  adds?: boolean;
}

/** The properties that the user names, in their order. Without a component, all are. */
export function OwnProperties({ part, component, filter = "", adds }: OwnPropertiesProps) {
  const model = useModel();
  const read = useReader();
  const { entries } = useInspection();
  const order = useField([part], "order");
  const [renaming, setRenaming] = useState<string>();
  const placeOf = (name: string) => ({ target: part, field: propertyField(name) });
  const isDeclared = (name: string) => !!component?.properties.some((one) => [one.name, ...one.aliases].includes(name));
  const drafted = entries.flatMap(({ target, field }) => {
    const [head, name = ""] = splitField(field);
    return target === part && head === "properties" ? name : [];
  });
  const saved = propertiesOf(model, part).map((one) => one.name);
  const names = [...new Set([...listOf(order.value), ...saved, ...drafted])].filter(
    (name) => !isDeclared(name) && read(placeOf(name)) !== null,
  );
  const isTaken = (name: string) => isDeclared(name) || names.includes(name);
  const property = component?.userNamed ?? plainText;
  const isSecretName = (name: string) => !!component?.secretNames && new RegExp(component.secretNames, "i").test(name);

  const move = (name: string, by: number) => {
    const others = names.filter((other) => other !== name);
    order.set(listText(others.toSpliced(names.indexOf(name) + by, 0, name)));
  };
  const rename = (old: string, name: string) => {
    setRenaming(undefined);
    if (name !== old) {
      const secret =
        isSecretName(name) ||
        entries.some((entry) => entry.target === part && entry.field === propertyField(old) && entry.secret);
      draft(placeOf(name), read(placeOf(old)), secret);
      draft(placeOf(old), null);
      if (names.at(-1) !== old) order.set(listText(names.map((one) => (one === old ? name : one))));
    }
    focusField(placeOf(name));
  };
  const add = (name: string) => {
    draft(placeOf(name), "");
    focusField(placeOf(name));
  };
  const menuOf = (name: string) => [
    { label: t("rename"), icon: Pencil, run: () => setRenaming(name) },
    name !== names[0] && { label: t("moveUp"), icon: ArrowUp, run: () => move(name, -1) },
    name !== names.at(-1) && { label: t("moveDown"), icon: ArrowDown, run: () => move(name, 1) },
    { label: common("remove"), icon: Trash2, danger: true, run: () => draft(placeOf(name), null) },
  ];

  return (
    <>
      {names
        .filter((name) => matches(filter, name))
        .map((name) =>
          name === renaming ? (
            <NameForm
              key={name}
              label={t("newName")}
              submit={t("rename")}
              initial={name}
              isTaken={isTaken}
              onName={(to) => rename(name, to)}
            />
          ) : (
            <PropertyField
              key={name}
              targets={[part]}
              component={component?.type ?? ""}
              property={isSecretName(name) ? { ...property, sensitive: true } : property}
              own={name}
              menu={menuOf(name)}
            />
          ),
        )}
      {component?.userNamed && !order.readOnly && adds && (
        <div {...anchorOf({ target: part, field: "properties." })}>
          <NameForm label={t("addOwn")} help={property.help} submit={common("add")} isTaken={isTaken} onName={add} />
        </div>
      )}
    </>
  );
}
