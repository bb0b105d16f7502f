import { FolderOpen, Plus } from "lucide-react";
import { type Group, root } from "../flow/model";
import { useModel } from "../flow/open";
import { shortType } from "../flow/types";
import { openGroup, useGroup } from "../flow/view";
import { count } from "../i18n/format";
import { GroupValues } from "../parameters/GroupValues";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { common } from "../ui/words";
import { GroupVersion } from "../versions/GroupVersion";
import { SettingsSection } from "./ComponentView";
import { Settings } from "./DraftField";
import { PartFrame } from "./Frame";
import { jumpTo } from "./findings";
import styles from "./Inspector.module.css";
import { useInspection, useMay } from "./inspection";
import { GroupNumbers } from "./Live";
import { LooseFindings } from "./LooseFindings";
import { Route } from "./Routes";
import { Schedule, useSchedule } from "./Schedule";
import { Section } from "./Section";
import { ServiceState } from "./ServiceState";
import { addService, servicesOf } from "./services";
import { TypePicker } from "./TypePicker";
import { Paged, PartLink } from "./UsedBy";
import { t } from "./words";

function Services({ group }: { group: string }) {
  const services = servicesOf(useModel(), group);
  const editable = useMay("edit", [group]);
  const add = async (type: string) => {
    const id = await addService(type, group);
    if (id !== undefined) jumpTo({ target: id });
  };
  return (
    <Section id="services" title={t("services")} summary={count(services.length)}>
      <div className="stack-tight">
        {services.length === 0 && <p className="soft">{t("noServices")}</p>}
        <Paged label={t("services")} items={services}>
          {(service) => (
            <PartLink key={service.id} id={service.id}>
              {service.name !== service.type && <span className="clip">{shortType(service.type)}</span>}
              <ServiceState service={service} />
            </PartLink>
          )}
        </Paged>
        {editable && (
          <TypePicker
            small
            icon={Plus}
            className={styles.start}
            label={t("newService")}
            fits={({ kind }) => kind === "service"}
            onPick={add}
          >
            {t("addService")}
          </TypePicker>
        )}
      </div>
    </Section>
  );
}

const running = ["pauseAtErrors", "pauseAtErrorRate", "checkpoint", "lossTolerant"] as const;

function FlowSettings() {
  const targets = [root];
  const { summary } = useSchedule(targets, "run");
  return (
    <>
      <Section
        id="running"
        title={t("running")}
        summary={summary}
        folded
        targets={targets}
        fields={["run", ...running]}
      >
        <Schedule targets={targets} of="run" />
        <Settings targets={targets} fields={running} />
      </Section>
      <SettingsSection targets={targets} fields={["description", "provenance", "searchAttributes"]} />
    </>
  );
}

function Outputs({ group }: { group: Group }) {
  const ports = useModel()
    .partsIn(group.id)
    .filter((part) => part.kind === "output");
  if (ports.length === 0) return null;
  return (
    <Section id="relationships" title={t("outputs")}>
      <ul className="stack">
        {ports.map(({ id, name }) => (
          <Route key={id} from={id} group={group.group} relationship="" label={name} />
        ))}
      </ul>
    </Section>
  );
}

/** A group, or the flow itself. */
export function GroupView({ part }: { part: Group }) {
  const model = useModel();
  const { past } = useInspection();
  const { id, hidden, description, parameters, variables } = part;
  const inside = useGroup() === id;
  const steps = model.partsIn(id).filter(({ kind }) => kind === "processor" || kind === "group").length;
  const about = `${common(id === root ? "flow" : "group")} · ${t("steps", { count: steps })}`;
  if (hidden) return <PartFrame part={part} about={common("group")} lead={<Notice>{common("forbidden")}</Notice>} />;
  const lead = (
    <>
      {description && <p className="soft small prose">{description}</p>}
      <GroupNumbers id={id} />
      <LooseFindings target={id} />
      {!inside && (
        <Button small icon={FolderOpen} className={styles.start} onClick={() => openGroup(id)}>
          {t("goInside")}
        </Button>
      )}
    </>
  );
  const declared = parameters.filter((one) => !one.lifted).length + variables.length;
  return (
    <PartFrame part={part} about={about} lead={lead}>
      {!inside && <Outputs group={part} />}
      <Services group={id} />
      {!past && (
        <Section
          id="values"
          title={t("values")}
          summary={count(declared)}
          targets={[id]}
          fields={["parameters", "variables"]}
        >
          <GroupValues group={id} />
        </Section>
      )}
      {!model.detail.flow.task && (
        <Section id="version" title={t("version")}>
          <GroupVersion group={id} />
        </Section>
      )}
      {id === root ? (
        <FlowSettings />
      ) : (
        <SettingsSection targets={[id]} fields={["description", "intake", "release", "provenance", "disabled"]} />
      )}
    </PartFrame>
  );
}
