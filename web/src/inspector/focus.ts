import { isWithin, type Place, propertyField, splitField } from "./saved";

const heads =
  /^(properties|parameters|variables|routes|retry|schedule|run|queue|name|description|text|disabled|workers|key|penalty|primary|intake|release|provenance|checkpoint|lossTolerant|pauseAtErrors|pauseAtErrorRate|searchAttributes|size|order|state)$/;

/** A link may name a property without saying that it is one. */
export const fieldNamed = (name: string): string => (heads.test(splitField(name)[0]) ? name : propertyField(name));

/** The props that let `focusField` find an element. */
export const anchorOf = ({ target, field }: Place) => ({ "data-target": target, "data-field": field });

const controls = ":is(input, textarea, select):enabled, [contenteditable=true]";
const patience = 10_000;

function tryFocus({ target, field }: Place): boolean {
  // A form that arrives late must not take the keyboard from someone who has gone to the command box.
  if (document.activeElement?.closest("header search")) return true;
  const anchors = [...document.querySelectorAll<HTMLElement>("[data-field]")].filter(
    ({ dataset }) => dataset.target === target && isWithin(dataset.field ?? "", field),
  );
  const anchor = anchors.find(({ dataset }) => dataset.field === field) ?? anchors[0];
  const control = anchor?.querySelector<HTMLElement>(field.startsWith("routes") ? "[aria-haspopup]" : controls);
  anchor?.scrollIntoView({ block: "center" });
  control?.focus({ preventScroll: true });
  if (control instanceof HTMLInputElement && field === "name") control.select();
  return !!control || !!anchor?.querySelector(":disabled, [aria-readonly=true]");
}

let stopWaiting = () => {};

/** Gives a field the focus, once its form and its editor have arrived, unless the user has moved on by then. */
export function focusField(place: Place): void {
  stopWaiting();
  if (tryFocus(place)) return;
  const watcher = new MutationObserver(() => tryFocus(place) && stop());
  const timer = setTimeout(() => stop(), patience);
  const stop = () => {
    watcher.disconnect();
    clearTimeout(timer);
    removeEventListener("pointerdown", stop);
  };
  watcher.observe(document.body, { childList: true, subtree: true });
  addEventListener("pointerdown", stop);
  stopWaiting = stop;
}
