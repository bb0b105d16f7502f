import {
  Ban,
  ChevronDown,
  ClipboardPaste,
  Copy,
  CopyPlus,
  Download,
  FileCode,
  FileUp,
  FolderOpen,
  HardDrive,
  Import,
  Keyboard,
  type LucideIcon,
  Pause,
  Play,
  Scissors,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { allCommands, runCommand } from "../app/commands";
import { Button } from "../ui/Button";
import { Menu, type MenuSections } from "../ui/Menu";
import { common } from "../ui/words";

/** By the ids of their commands. */
const sections: Record<string, LucideIcon>[] = [
  { copy: Copy, cut: Scissors, paste: ClipboardPaste, duplicate: CopyPlus, delete: Trash2 },
  { disable: Ban, ungroup: FolderOpen, pause: Pause, resume: Play },
  { openFile: FileUp, importNiFi: Import, exportNiFi: Download },
  { "drawer.yaml": FileCode, host: HardDrive, keys: Keyboard },
];

/** Someone who cannot edit is not shown what they could never use. */
function itemsOf(editable: boolean): MenuSections {
  const commands = new Map(allCommands().map((command) => [command.id, command]));
  return sections.map((icons) =>
    Object.entries(icons).map(([id, icon]) => {
      const command = commands.get(id);
      if (!command || (command.disabled && (!editable || id === "host"))) return false;
      const { title: label, keys, disabled } = command;
      return { label, icon, keys: keys?.[0], disabled, run: () => runCommand(id) };
    }),
  );
}

/** Its items are made when it opens, since commands are not reactive. */
export function MoreMenu({ editable }: { editable: boolean }) {
  const [anchor, setAnchor] = useState<HTMLElement>();
  return (
    <>
      <Button
        kind="quiet"
        aria-haspopup="menu"
        aria-expanded={!!anchor}
        onClick={(event) => setAnchor(anchor ? undefined : event.currentTarget)}
      >
        {common("more")}
        <ChevronDown size={14} aria-hidden />
      </Button>
      {anchor && (
        <Menu
          label={common("more")}
          sections={itemsOf(editable)}
          anchor={anchor}
          onClose={() => setAnchor(undefined)}
        />
      )}
    </>
  );
}
