import type { ReactNode } from "react";
import { create } from "zustand";
import { readParam, setParams, useParam } from "../app/location";
import { usePreferences } from "../app/preferences";
import { type FlowModel, type Point, root } from "./model";
import { currentModel, useModel } from "./open";

/** The add box is open. */
export interface Adding {
  /** Where the part goes. By default that follows from the rest, or is at the pointer. */
  at?: Point;
  /** What is to lead to it. */
  from?: { id: string; relationship: string };
  /** The key of the wire to put it into. */
  splice?: string;
  /** Offer only processors that take no input. */
  sources?: boolean;
}

export type Mark = "lit" | "cause" | "added" | "removed" | "changed";

/** Something drawn over the flow: a FlowFile's path, the way to a jam, or a difference. All else is dimmed. */
export interface Overlay {
  /** The banner's text. */
  title: string;
  /** More for the banner, such as a legend or a button. */
  extra?: ReactNode;
  /** By id. A group shows the marks of what it holds. */
  parts: ReadonlyMap<string, Mark>;
  /** By `wireKey`. */
  wires: ReadonlyMap<string, Mark>;
  /** Drawn in place of the present revision, without numbers, and not editable. */
  model?: FlowModel;
  onClose(): void;
}

interface View {
  /** The ids of the chosen parts, or else the key of the chosen wire. */
  selection: readonly string[];
  wire?: string;
  /** A new object asks the canvas to bring these parts into view. */
  sought?: { ids: readonly string[] };
  adding?: Adding;
  overlay?: Overlay;
  drawerFills: boolean;
}

export const blankView: View = { selection: [], drawerFills: false };

export const useView = create<View>(() => blankView);

function shownGroup(model: FlowModel, wanted: string | undefined): string {
  if (wanted !== undefined && model.group(wanted)?.hidden !== true && model.group(wanted)) return wanted;
  return model.detail.parts.groups.find((group) => !group.hidden)?.id ?? root;
}

/** The id of the group that is open. */
export function useGroup(): string {
  const model = useModel();
  return shownGroup(useView(({ overlay }) => overlay?.model) ?? model, useParam("group"));
}

export const currentGroup = (): string =>
  shownGroup(useView.getState().overlay?.model ?? currentModel(), readParam("group"));

/** The id of the part that is chosen, if it is only one. */
export const useChosen = (): string | undefined =>
  useView(({ selection }) => (selection.length === 1 ? selection[0] : undefined));

/** Chooses parts of the open group, or a service. The URL follows a single one. */
export function select(ids: readonly string[]): void {
  useView.setState({ selection: ids, wire: undefined });
  setParams({ part: ids.length === 1 ? ids[0] : undefined, wire: undefined, field: undefined });
}

export function selectWire(key: string): void {
  useView.setState({ selection: [], wire: key });
  setParams({ part: undefined, wire: key, field: undefined });
}

export function openGroup(id: string): void {
  useView.setState({ selection: [], wire: undefined, adding: undefined });
  setParams({ group: id, part: undefined, wire: undefined, field: undefined }, { push: true });
}

/** Opens a part's group, chooses it and brings it into view. A `field` of it then gets the focus in the inspector. */
export function reveal(id: string, field?: string): void {
  const part = useView.getState().overlay?.model?.parts.get(id) ?? currentModel().parts.get(id);
  if (!part) return;
  if (part.kind !== "service" && part.group !== currentGroup()) openGroup(part.group);
  select(id === root ? [] : [id]);
  useView.setState({ sought: { ids: [id] } });
  if (field === undefined) return;
  usePreferences.setState({ inspectorOpen: true });
  setParams({ field });
}

export function revealWire(key: string): void {
  const wire = currentModel().wires.get(key);
  if (!wire) return;
  if (wire.group !== currentGroup()) openGroup(wire.group);
  selectWire(key);
  useView.setState({ sought: { ids: [wire.from, wire.to] } });
}

/** Takes the selection from the URL, as after following a link or going back. */
export function followUrl(): void {
  const [part, wire] = [readParam("part"), readParam("wire")];
  const { selection, wire: chosenWire } = useView.getState();
  if (part === (selection.length === 1 ? selection[0] : undefined) && wire === chosenWire) return;
  if (part !== undefined) reveal(part, readParam("field"));
  else if (wire !== undefined) revealWire(wire);
  else select([]);
}

export const drawers = [
  "problems",
  "bulletins",
  "queue",
  "errors",
  "provenance",
  "preview",
  "jolt",
  "charts",
  "yaml",
  "history",
  "nifi",
] as const;
export type DrawerName = (typeof drawers)[number];

/** Opens a tab of the drawer, with further parameters of the URL that it reads. */
export const openDrawer = (drawer: DrawerName, params?: Record<string, string | undefined>): void =>
  setParams({ drawer, ...params });

export function closeDrawer(): void {
  useView.setState({ drawerFills: false });
  setParams({ drawer: undefined });
}
