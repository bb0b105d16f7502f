import type { Command } from "../app/commands";
import type { Situation } from "../workbench/situation";
import { importHere, showExport } from "./incoming";
import { t } from "./words";

export const niFiCommands = ({ model, editable }: Situation): Command[] => [
  {
    id: "importNiFi",
    title: t("title"),
    words: "import template minifi migrate",
    disabled: !editable,
    run: () => importHere(),
  },
  {
    id: "exportNiFi",
    title: t("export"),
    words: "export download definition",
    disabled: !model.may("view"),
    run: showExport,
  },
];
