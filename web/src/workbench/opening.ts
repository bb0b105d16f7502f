import { answer, api } from "../api/client";
import { asProblem } from "../api/problem";
import { camera } from "../canvas/camera";
import { change } from "../flow/edits";
import { faultsOfText, isNiFiFile, readFlowFile } from "../flow/files";
import { type FlowModel, root } from "../flow/model";
import { currentModel, onFlow } from "../flow/open";
import { importHere } from "../nifi/incoming";
import { pickFile } from "../ui/pickFile";
import { announce, toastProblem } from "../ui/toasts";
import { arrivalOf, reportArrival } from "./arrival";
import { t } from "./words";

/** It has nothing that a file would replace. */
export function isBlank(model: FlowModel): boolean {
  const { parameters = [], variables = [] } = model.group(root) ?? {};
  return model.parts.size === 1 && parameters.length + variables.length === 0;
}

/** Makes a blank flow what a file says, with its comments and settings, under the name that the flow has. */
export async function fillFlow(file: string, what: string): Promise<void> {
  const before = currentModel();
  const { named } = await import("../yaml/named");
  const text = named(file, before.detail.flow.name);
  const comment = t("openWhat", { what });
  const outcome = await change(
    (terms) => answer(api.PUT("/flows/{flow}/text", { params: onFlow(before.id), body: { ...terms, text, comment } })),
    { base: before.revision },
  );
  if (!outcome) return;
  reportArrival({ ...arrivalOf(before, currentModel()), services: [], parameters: [], looseEnds: undefined });
  announce(comment);
  camera.fit();
  camera.focus();
}

/** Says why, if what is opened is refused. */
export async function opening(name: string, open: () => Promise<void>): Promise<void> {
  try {
    await open();
  } catch (thrown) {
    toastProblem(t("notOpened", { name, why: faultsOfText(asProblem(thrown)) }));
  }
}

/** Hands on the text of a flow file, and offers to import one of NiFi's. Without one, the user picks it. */
export async function openFile(take: (text: string, name: string) => Promise<void>, given?: File): Promise<void> {
  const file = given ?? (await pickFile());
  if (!file) return;
  await opening(file.name, async () =>
    (await isNiFiFile(file)) ? importHere(file) : take(await readFlowFile(file), file.name),
  );
}
