import { type FlowModel, type Part, root, type Wire } from "../flow/model";
import { shortType } from "../flow/types";
import { list } from "../i18n/format";
import { t } from "./words";

export interface OutlineRow {
  part: Part;
  level: number;
  /** Its place among its siblings, from 1, and how many they are. */
  position: number;
  siblings: number;
  /** Undefined unless it is a group that holds something. */
  expanded?: boolean;
}

/** The wires that leave a step, or a group by its output ports. */
function wiresOut(model: FlowModel, part: Part): readonly Wire[] {
  if (part.kind !== "group") return model.wiresFrom(part.id);
  return model.partsIn(part.id).flatMap(({ id, kind }) => (kind === "output" ? model.wiresFrom(id) : []));
}

/** A group's parts in the order in which data reaches them, and then its services and labels. */
function inFlowOrder(model: FlowModel, group: string): Part[] {
  const parts = model.partsIn(group);
  const steps = parts.filter(({ kind }) => kind !== "service" && kind !== "label");
  const next = new Map(
    steps.map((part) => [part, wiresOut(model, part).flatMap(({ to }) => model.standIn(to, group) ?? [])]),
  );
  const fed = new Set([...next].flatMap(([from, targets]) => targets.filter((to) => to !== from)));
  const ordered = new Set<Part>();
  const waiting = [...steps.filter((part) => !fed.has(part)), ...steps].reverse();
  for (let part = waiting.pop(); part; part = waiting.pop()) {
    if (!ordered.has(part)) waiting.push(...(next.get(part) ?? []).toReversed());
    ordered.add(part);
  }
  return [...new Set([...ordered, ...parts])];
}

export function rowsOf(model: FlowModel, expanded: ReadonlySet<string>, group = root, level = 1): OutlineRow[] {
  return inFlowOrder(model, group).flatMap((part, index, all) => {
    const open = model.partsIn(part.id).length > 0 ? expanded.has(part.id) : undefined;
    const row = { part, level, position: index + 1, siblings: all.length, expanded: open };
    return open ? [row, ...rowsOf(model, expanded, part.id, level + 1)] : [row];
  });
}

export const typeOf = (part: Part): string => ("type" in part ? shortType(part.type) : t(`kind.${part.kind}`));

/** What the wires show to the eye: where a part takes from, and where each of its relationships leads. */
export function connectionsOf(model: FlowModel, part: Part): string {
  const nameOf = (id: string) =>
    id === "errors" ? t("errorQueue") : (model.standIn(id, part.group)?.name ?? model.nameOf(id));
  const routes = new Map<string, string[]>();
  for (const { from, relationship, to } of wiresOut(model, part)) {
    const name = from === part.id ? relationship : model.nameOf(from);
    routes.set(name, [...(routes.get(name) ?? []), to]);
  }
  const unrouted = part.kind === "processor" ? part.relationships.filter(({ routed }) => !routed) : [];
  for (const one of unrouted) if (one.unrouted === "errors") routes.set(one.name, ["errors"]);
  const leads = [...routes].map(([relationship, ids]) => {
    const targets = list(ids.filter((id) => id !== "drop").map(nameOf));
    if (targets === "") return t("isDropped", { relationship: relationship || part.name });
    return relationship ? t("leadsTo", { relationship, targets }) : t("leadsOn", { targets });
  });
  const loose = unrouted.filter((one) => one.unrouted === "invalid");
  const inlets = part.kind === "group" ? model.partsIn(part.id).filter(({ kind }) => kind === "input") : [part];
  const sources = [...new Set(inlets.flatMap(({ id }) => model.wiresTo(id)).map(({ from }) => nameOf(from)))];
  return [
    ...leads,
    ...loose.map(({ name }) => t("leadsNowhere", { relationship: name })),
    ...(sources.length > 0 ? [t("comesFrom", { sources: list(sources) })] : []),
  ].join(" ");
}
