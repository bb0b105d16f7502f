import { useEffect, useEffectEvent } from "react";
import { isTypedIn } from "../app/commands";
import { pastedFile } from "./incoming";

/** Takes a file that is dropped anywhere on the page, or pasted outside a field, be it as text. */
export function useDroppedFile(take: (file: File) => unknown, enabled: boolean): void {
  const onFile = useEffectEvent(take);
  useEffect(() => {
    if (!enabled) return;
    const listening = new AbortController();
    const { signal } = listening;
    const isForInput = ({ target }: Event) => target instanceof HTMLInputElement && target.type === "file";
    const over = (event: DragEvent) =>
      event.dataTransfer?.types.includes("Files") && !isForInput(event) && event.preventDefault();
    const drop = (event: DragEvent) => {
      const file = event.dataTransfer?.files[0];
      if (!file || event.defaultPrevented || isForInput(event)) return;
      event.preventDefault();
      onFile(file);
    };
    const paste = ({ clipboardData, defaultPrevented }: ClipboardEvent) => {
      if (defaultPrevented) return;
      const [file, text] = [clipboardData?.files[0], clipboardData?.getData("text/plain")];
      if (!isTypedIn(document.activeElement ?? document.body) && (file || text?.trim()))
        onFile(file ?? pastedFile(text ?? ""));
    };
    document.addEventListener("dragover", over, { signal });
    document.addEventListener("drop", drop, { signal });
    document.addEventListener("paste", paste, { signal });
    return () => listening.abort();
  }, [enabled]);
}
