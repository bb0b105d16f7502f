import { isPlaceholder } from "../../flow/types";
import { compact } from "../../i18n/format";
import { common } from "../../ui/words";
import { type Box, middleOf, overlaps } from "../geometry";
import { nearlyFull, rateOf, stateOf, useRecent } from "../readings";
import type { SceneNode } from "../scene";
import { t } from "../words";
import { isResting, toneOf } from "./blocks";
import type { Picture, Token } from "./picture";

/** From this zoom a card has room for its state and its rate. */
const detailedFrom = 0.45;

function paintPaper({ pen, palette, zoom }: Picture, { x, y, width, height }: Box, edge: Token, paper: Token): void {
  // Four plain rectangles cost much less than a path, and at this size look as round.
  const frame = (inset: number, ink: Token) => {
    const [by, corner] = [inset / zoom, (inset + 1) / zoom];
    pen.fillStyle = palette[ink];
    pen.fillRect(x + corner, y + by, width - 2 * corner, height - 2 * by);
    pen.fillRect(x + by, y + corner, width - 2 * by, height - 2 * corner);
  };
  frame(0, edge);
  frame(1, paper);
}

/** Widths are guessed, which is much quicker than measuring. From CJK on, letters are square. */
function clipped(text: string, room: number, size: number): string {
  let [kept, used] = ["", 0];
  for (const letter of text) {
    used += letter < "\u2e80" ? size * 0.55 : size;
    if (used > room) return `${[...kept].slice(0, -1).join("")}…`;
    kept += letter;
  }
  return text;
}

function paintNumbers(picture: Picture, nodes: readonly SceneNode[], margin: number): void {
  const { pen, palette, sheet, status, zoom, drawing, view } = picture;
  if (!status) return;
  pen.font = `${10 / zoom}px ${palette.sans}`;
  for (const node of nodes) {
    const [state, recent, tone] = [
      stateOf(sheet.model, node.part, status),
      useRecent.getState().get(node.id),
      toneOf(picture, node),
    ];
    if (!state || (node.part.kind !== "processor" && node.part.kind !== "group")) continue;
    const words = isPlaceholder(sheet.model, node.part) ? t("placeholder") : common(`state.${state}`);
    const text = state === "running" && recent && !status.stale ? `${words} · ${rateOf(recent).text}` : words;
    pen.fillStyle = palette[tone ?? "ink-soft"];
    pen.fillText(text, node.x + margin, node.y + 62, node.width - 2 * margin);
  }
  pen.textAlign = "center";
  for (const { gauge, wire } of drawing.routes) {
    const queue = overlaps(gauge, view) ? status.queues.get(wire.key) : undefined;
    if (!queue?.count) continue;
    const [{ x, y }, full] = [middleOf(gauge), (queue.fullness ?? 0) >= nearlyFull];
    const box = { x: x - 18 / zoom, y: y - 8 / zoom, width: 36 / zoom, height: 16 / zoom };
    paintPaper(picture, box, full ? "pressure" : "line-strong", full ? "pressure-wash" : "surface");
    pen.fillStyle = palette[full ? "pressure" : "ink"];
    pen.fillText(compact(queue.count), x, y, box.width);
  }
  pen.textAlign = "start";
}

/** Nodes as cards with their names, for when there are too many in view to be elements. */
export function paintCards(picture: Picture): void {
  const { pen, palette, drawing, view, zoom, sheet } = picture;
  const detailed = zoom >= detailedFrom;
  const [size, margin] = [(detailed ? 11 : 10) / zoom, (detailed ? 7 : 4) / zoom];
  const nodes = drawing.steps.filter((node) => overlaps(node, view));
  pen.textBaseline = "middle";
  pen.font = `${size}px ${palette.sans}`;
  pen.fillStyle = palette["ink-soft"];
  for (const { x, y, width, part } of drawing.labels.filter((label) => overlaps(label, view))) {
    const room = width - 2 * margin;
    pen.fillText(clipped(part.name, room, size), x + margin, y + size, room);
  }
  pen.font = `600 ${size}px ${palette.sans}`;
  for (const node of nodes) {
    const [{ x, y, width, height, part }, tone, resting] = [node, toneOf(picture, node), isResting(picture, node)];
    const dimmed = !!sheet.marks && !tone;
    paintPaper(
      picture,
      node,
      tone ?? (dimmed ? "line" : "line-strong"),
      tone ? `${tone}-wash` : resting ? "ground" : "surface",
    );
    if (part.kind === "funnel") continue;
    const room = width - 2 * margin;
    pen.fillStyle = palette[tone ?? (resting ? "ink-soft" : "ink")];
    pen.fillText(
      clipped(part.name, room, size),
      x + margin,
      y + (detailed ? Math.min(28, height / 2) : height / 2),
      room,
    );
  }
  if (detailed) paintNumbers(picture, nodes, margin);
}
