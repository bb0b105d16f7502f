import clsx from "clsx";
import { Check, CircleCheck, CornerDownRight, Info, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { shortType } from "../flow/types";
import { count } from "../i18n/format";
import { Button } from "../ui/Button";
import { Fold } from "../ui/Fold";
import { Badge } from "../ui/State";
import styles from "./nifi.module.css";
import { type Entry, type Finding, type Tick, unsettled } from "./reports";
import { t } from "./words";

export type Place = Pick<Finding, "component" | "part" | "property" | "type" | "settled">;

/** Leads to a part, and to one of its properties. A report of what is not in the open flow has none. */
export type Lead = ((part: string, property?: string) => void) | undefined;

const portion = 30;

/** A long list, a portion at a time. */
function useSome<Item>(all: readonly Item[], size: number): [readonly Item[], ReactNode] {
  const [shown, setShown] = useState(size);
  const more = all.length > shown && (
    <Button small kind="quiet" className={styles.start} onClick={() => setShown(shown + 4 * size)}>
      {t("moreOf", { number: count(all.length - shown) })}
    </Button>
  );
  return [all.slice(0, shown), more];
}

export function PlaceChip({ place, lead }: { place: Place; lead: Lead }) {
  const { component, part, property, type, settled } = place;
  const nameAt = component.lastIndexOf("/");
  const text = (
    <>
      {settled && <CircleCheck size={12} role="img" aria-label={t("settled")} />}
      <span className={styles.path}>
        {nameAt > 0 && <span className={clsx("clip", styles.groups)}>{component.slice(0, nameAt)}</span>}
        <span className="clip">
          {component.slice(Math.max(nameAt, 0)) || t("wholeFlow")}
          {property && <span className="soft"> · {property}</span>}
        </span>
      </span>
    </>
  );
  const title = [component, type && shortType(type), property].filter(Boolean).join(" · ");
  const label = [settled && t("settled"), component || t("wholeFlow"), property].filter(Boolean).join(" · ");
  if (!lead || part === undefined) {
    return (
      <span className={styles.chip} title={title}>
        {text}
      </span>
    );
  }
  return (
    <button type="button" className={styles.chip} title={title} aria-label={label} onClick={() => lead(part, property)}>
      {text}
    </button>
  );
}

export function Places({ places, lead }: { places: readonly Place[]; lead: Lead }) {
  const distinct = new Map(places.map((place) => [JSON.stringify([place.component, place.property]), place]));
  const [shown, more] = useSome([...distinct], 12);
  return (
    <div className={clsx("row wrap", styles.places)}>
      {shown.map(([key, place]) => (
        <PlaceChip key={key} place={place} lead={lead} />
      ))}
      {more}
    </div>
  );
}

const looks = {
  open: { icon: TriangleAlert, className: styles.open },
  settled: { icon: CircleCheck, className: styles.settled },
  note: { icon: Info, className: "soft" },
};

export function Item({ look, children }: { look: keyof typeof looks; children: ReactNode }) {
  const { icon: Icon, className } = looks[look];
  return (
    <li className={styles.item}>
      <Icon size={16} role="img" aria-label={t(look)} className={className} />
      <div className={clsx("stack-tight grow", styles.itemBody)}>{children}</div>
    </li>
  );
}

export function TickButton({ entries, tick }: { entries: readonly Entry[]; tick: Tick }) {
  const open = entries.filter(({ entry, settled }) => entry && !settled);
  if (!tick || open.length === 0) return null;
  return (
    <Button small icon={Check} className={styles.start} onClick={() => tick(open)}>
      {t("tick")}
    </Button>
  );
}

export const LeftBadge = ({ left }: { left: number }) =>
  left > 0 ? <Badge tone="pressure">{count(left)}</Badge> : <Badge tone="added">{t("settled")}</Badge>;

interface PartProps {
  title: string;
  help: string;
  badge: ReactNode;
  open?: boolean;
  children: ReactNode;
}

export function ReportPart({ title, help, badge, open, children }: PartProps) {
  return (
    <section aria-label={title}>
      <Fold title={title} note={badge} open={open}>
        <div className="stack-tight">
          <p className="soft small">{help}</p>
          {children}
        </div>
      </Fold>
    </section>
  );
}

interface FindingsProps {
  title: string;
  help: string;
  findings: readonly Finding[];
  /** They keep nothing from starting. */
  notes?: boolean;
  lead: Lead;
  tick?: Tick;
  /** What puts a finding right, in place. */
  remedy?(finding: Finding): ReactNode;
  children?: ReactNode;
}

/** Findings that say the same are one entry, with all their places. */
export function Findings({ title, help, findings, notes, lead, tick, remedy, children }: FindingsProps) {
  const alike = Map.groupBy(findings, (one) => JSON.stringify([one.reason, one.replacement, one.parameter]));
  const [shown, more] = useSome([...alike], portion);
  if (findings.length === 0) return null;
  const left = unsettled(findings);
  const badge = notes ? <Badge tone="calm">{count(left)}</Badge> : <LeftBadge left={left} />;
  return (
    <ReportPart title={title} help={help} badge={badge} open={!notes && left > 0}>
      {children}
      <ul className={styles.items}>
        {shown.map(([key, same]) => {
          const first = same.find((one) => !one.settled) ?? same[0];
          return (
            first && (
              <Item key={key} look={notes ? "note" : first.settled ? "settled" : "open"}>
                <p className="prose">{first.reason}</p>
                {first.replacement && <Replacement text={first.replacement} />}
                <Places places={same} lead={lead} />
                {remedy?.(first)}
                <TickButton entries={same} tick={tick} />
              </Item>
            )
          );
        })}
      </ul>
      {more}
    </ReportPart>
  );
}

function Replacement({ text }: { text: string }) {
  return (
    <p className={clsx("soft", styles.replacement)}>
      <CornerDownRight size={14} aria-hidden />
      <span className="prose">{t("instead", { text })}</span>
    </p>
  );
}
