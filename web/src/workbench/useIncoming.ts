import { useEffect } from "react";
import { useConnection } from "../api/connection";
import { isTypedIn, takesCanvasKeys } from "../app/commands";
import { openFile } from "./opening";
import { paste, take } from "./pasting";

const isFileOverCanvas = ({ target, dataTransfer }: DragEvent) =>
  target instanceof Element && takesCanvasKeys(target) && dataTransfer?.types.includes("Files");

/** Takes text that is pasted on the canvas, and a file that is dropped there. These events need no permission. */
export function useIncoming(editable: boolean): void {
  useEffect(() => {
    if (!editable) return;
    const listening = new AbortController();
    const on = <Name extends keyof DocumentEventMap>(name: Name, listener: (event: DocumentEventMap[Name]) => void) =>
      document.addEventListener(name, listener, { signal: listening.signal, capture: true });

    // On Linux the middle button pastes, and on the canvas it pans.
    let panned = false;
    on("pointerup", ({ button }) => {
      panned = button === 1;
    });
    on("keydown", () => {
      panned = false;
    });
    on("paste", (event) => {
      const focused = document.activeElement ?? document.body;
      if (panned || !takesCanvasKeys(focused) || isTypedIn(focused) || useConnection.getState().signedOut) return;
      event.preventDefault();
      const file = event.clipboardData?.files[0];
      void (file ? openFile(take, file) : paste(event.clipboardData?.getData("text/plain") ?? ""));
    });
    on("dragover", (event) => isFileOverCanvas(event) && event.preventDefault());
    on("drop", (event) => {
      const file = event.dataTransfer?.files[0];
      if (!file || !isFileOverCanvas(event)) return;
      event.preventDefault();
      void openFile(take, file);
    });
    return () => listening.abort();
  }, [editable]);
}
