import { allows } from "../api/rights";
import type { Schema } from "../api/types";
import { attempt } from "../api/useAction";
import type { Command } from "../app/commands";
import { offerHost, setHost } from "../flow/host";
import type { FlowModel } from "../flow/model";
import { niFiCommands } from "../nifi/commands";
import { ask } from "../ui/questions";
import { arrangingCommands } from "./arranging";
import { clipboardCommands } from "./clipboard";
import { historyCommands } from "./history";
import { openFile } from "./opening";
import { take } from "./pasting";
import { runningCommands } from "./running";
import type { Situation } from "./situation";
import { t } from "./words";

export const hostNeeds = ({ detail }: FlowModel): string[] =>
  detail.problems.filter((one) => one.needsHost).map(({ path, message }) => (path ? `${path}: ${message}` : message));

async function denyHost(): Promise<void> {
  const question = { title: t("denyHost"), details: [t("denyHostMeans")], yes: t("takeBack"), danger: true };
  if (await ask(question)) await setHost(false);
}

function hostCommand(model: FlowModel, me: Schema<"AuthMe">): Command {
  const { host, task } = model.detail.flow;
  return {
    id: "host",
    title: t(host ? "denyHost" : "allowHost"),
    words: "host grant files",
    disabled: task || !(host ? model.may("admin") : allows(me.rights, "admin")),
    run: () => attempt<unknown>(host ? denyHost() : offerHost(hostNeeds(model))),
  };
}

/** All that the workbench can do to the open flow. */
export const flowCommands = (situation: Situation, me: Schema<"AuthMe">): Command[] => [
  ...runningCommands(situation),
  ...historyCommands(situation, me.name),
  ...arrangingCommands(situation),
  ...clipboardCommands(situation),
  { id: "openFile", title: t("openFile"), words: "import", disabled: !situation.editable, run: () => openFile(take) },
  ...niFiCommands(situation),
  hostCommand(situation.model, me),
];
