import clsx from "clsx";
import { ChevronDown, ChevronRight, Plus, SquareArrowOutUpRight } from "lucide-react";
import { useState } from "react";
import type { Service } from "../flow/model";
import { currentModel, useModel } from "../flow/open";
import { splitType } from "../flow/types";
import { reveal } from "../flow/view";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/Empty";
import { common } from "../ui/words";
import { Bulletins } from "./Bulletins";
import { useComponent } from "./catalog";
import { DraftField, type DraftFieldProps } from "./DraftField";
import styles from "./Field.module.css";
import { locate } from "./findings";
import { focusField } from "./focus";
import { useField } from "./inspection";
import { LooseFindings } from "./LooseFindings";
import { PropertyForm } from "./PropertyForm";
import { ServiceState, ServiceSwitch } from "./ServiceState";
import { scopeOf } from "./saved";
import { addService, servicesSeenIn, useServiceUses } from "./services";
import { TypePicker } from "./TypePicker";
import { UsedBy } from "./UsedBy";
import { Verify } from "./Verify";
import { t } from "./words";

function ServiceForm({ service }: { service: Service }) {
  const { id } = service;
  const uses = useServiceUses(service);
  return (
    <Loaded query={useComponent(service.type)}>
      {(component) => (
        <div className={clsx("stack", styles.cardBody)}>
          <LooseFindings target={id} errorsOnly />
          <Bulletins part={id} />
          {component && <PropertyForm brief targets={[id]} component={component} />}
          <Verify part={service} component={component}>
            <ServiceSwitch service={service} />
            <Button small kind="quiet" icon={SquareArrowOutUpRight} onClick={() => reveal(id)}>
              {common("open")}
            </Button>
          </Verify>
          <UsedBy uses={uses} />
        </div>
      )}
    </Loaded>
  );
}

/** Chooses a service that fits or makes one, and unfolds its own form in place. */
export function ServiceField({ targets, spec, types, menu }: DraftFieldProps & { types: readonly string[] }) {
  const model = useModel();
  const field = useField(targets, spec.field);
  const [open, setOpen] = useState(false);
  const group = scopeOf(model, targets[0] ?? "");
  const fitting = [...servicesSeenIn(model, group).values()].filter(
    ({ id, type }) => types.includes(splitType(type).name) && !targets.includes(id),
  );
  const chosen = fitting.find(({ name }) => name === field.value);
  const options = fitting.map(({ name, type }) => ({
    value: name,
    label: name.replaceAll("-", "").startsWith(type.toLowerCase()) ? name : `${name} (${type})`,
  }));
  const [only, another] = fitting;

  const create = async (type: string) => {
    const id = await addService(type, group);
    if (id === undefined) return;
    const after = currentModel();
    const lacking = after.problemsOf(id).find((problem) => !problem.warning);
    field.set(after.nameOf(id));
    setOpen(!!lacking);
    focusField(
      lacking
        ? { target: id, field: locate(after, lacking).field ?? "properties" }
        : { target: targets[0] ?? "", field: spec.field },
    );
  };
  const beside = !field.readOnly && types.length > 0 && (
    <TypePicker
      icon={Plus}
      label={t("newService")}
      aria-description={spec.label}
      fits={({ type }) => types.includes(type)}
      onPick={create}
    >
      {t("new")}
    </TypePicker>
  );
  return (
    <DraftField targets={targets} spec={{ ...spec, options }} menu={menu} beside={beside}>
      {only && !another && spec.required && field.value === null && !field.readOnly && (
        <Button small className={styles.suggestion} onClick={() => field.set(only.name)}>
          <span className="clip">{t("useService", { name: only.name })}</span>
        </Button>
      )}
      {chosen && (
        <section aria-label={chosen.name} className={styles.card}>
          <button type="button" aria-expanded={open} className={styles.cardHead} onClick={() => setOpen(!open)}>
            {open ? <ChevronDown size={14} aria-hidden /> : <ChevronRight size={14} aria-hidden />}
            <span className="clip grow">{t("settingsOf", { name: chosen.name })}</span>
            <ServiceState service={chosen} />
          </button>
          {open && <ServiceForm key={chosen.id} service={chosen} />}
        </section>
      )}
    </DraftField>
  );
}
