import { asProblem } from "../api/problem";
import { BoxIndex } from "../canvas/BoxIndex";
import { camera } from "../canvas/camera";
import type { Box } from "../canvas/geometry";
import { freePlace } from "../canvas/placing";
import { sceneOf } from "../canvas/scene";
import { card } from "../canvas/shape";
import { applyEdits } from "../flow/edits";
import { checkFlowText, faultsOfText } from "../flow/files";
import { currentModel } from "../flow/open";
import { isFromNiFi } from "../flow/origin";
import { currentGroup, select, useView } from "../flow/view";
import { importHere, pastedFile } from "../nifi/incoming";
import { toastProblem } from "../ui/toasts";
import { arrivalOf, reportArrival } from "./arrival";
import { fillFlow, isBlank } from "./opening";
import { t } from "./words";

/** Adds the parts of a flow file to the open group, at or below a place, and chooses them. A refusal is thrown. */
export async function insert(text: string, comment: string, wanted?: Box): Promise<void> {
  const [before, group] = [currentModel(), currentGroup()];
  const { extentOf } = await import("../yaml/extent");
  const { x, y } = extentOf(text);
  const box = wanted ?? { ...camera.spot(), width: x + card.width, height: y + card.height };
  const at = freePlace(new BoxIndex(sceneOf(before, group).nodes.values()), box);
  const outcome = await applyEdits([{ op: "paste", text, group, at }], comment);
  if (!outcome) return;
  const after = currentModel();
  const ids = (outcome.created?.[0] ?? []).filter((id) => sceneOf(after, group).nodes.has(id));
  select(ids);
  useView.setState({ sought: { ids } });
  reportArrival(arrivalOf(before, after));
}

/** A copy of some parts has this name. Any other text is a whole flow, whose settings a blank flow can take. */
const isCopy = (text: string) => /^name: copy\r?$/m.test(text);

/** Takes a flow file into the open flow. A refusal is thrown. */
export const take = (text: string, what: string, comment = t("openWhat", { what })): Promise<void> =>
  isBlank(currentModel()) && !isCopy(text) ? fillFlow(text, what) : insert(text, comment);

export async function paste(text: string): Promise<void> {
  if (text.trim() === "") return toastProblem(t("emptyClipboard"));
  if (isFromNiFi(text)) return importHere(pastedFile(text));
  try {
    const { asFlowFile } = await import("../yaml/fragment");
    await take(asFlowFile(checkFlowText(text)), t("pastedText"), t("paste"));
  } catch (thrown) {
    toastProblem(t("notPasted", { why: faultsOfText(asProblem(thrown)) }));
  }
}
