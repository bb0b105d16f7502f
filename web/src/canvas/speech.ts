import type { FlowModel, Part } from "../flow/model";
import { useStatus } from "../flow/status";
import { isPlaceholder, shortType } from "../flow/types";
import { list } from "../i18n/format";
import { common } from "../ui/words";
import { stateOf } from "./readings";
import type { SceneNode } from "./scene";
import { isQueue, type Outlet } from "./shape";
import { t } from "./words";

export const typeOf = (part: Part): string =>
  part.kind === "processor" || part.kind === "service" ? shortType(part.type) : t(`kind.${part.kind}`);

export function describeFate(model: FlowModel, { fate, wires }: Outlet): string {
  const targets = list(wires.filter(isQueue).map(({ to }) => model.nameOf(to)));
  return fate === "wired" ? t("fate.wired", { targets }) : t(`fate.${fate}`);
}

/** "failure: goes to the error queue" */
export const describeOutlet = (model: FlowModel, outlet: Outlet): string =>
  `${outlet.name || t("out")}: ${describeFate(model, outlet)}`;

/** What a screen reader hears of a node that the arrows reach. */
export function describeNode(model: FlowModel, { part, outlets }: SceneNode): string {
  const state = stateOf(model, part, useStatus.getState());
  const facts = [
    part.name,
    typeOf(part),
    isPlaceholder(model, part) && t("placeholder"),
    state && common(`state.${state}`),
  ]
    .filter(Boolean)
    .join(", ");
  return [facts, ...outlets.map((outlet) => describeOutlet(model, outlet))].join(". ");
}
