import { create } from "zustand";
import { go } from "../app/location";
import { openDrawer, useView } from "../flow/view";

/** The file of NiFi's that waits to be imported. It may hold passwords, so it stays in memory. */
export const useWaitingFile = create<{ file?: File; turn: number }>(() => ({ turn: 0 }));

export const holdFile = (file: File | undefined): void =>
  useWaitingFile.setState(({ turn }) => ({ file, turn: turn + 1 }));

/** It has no name, so the flow takes the one in the text. */
export const pastedFile = (text: string): File => new File([text], "");

/** Shows what a file would come to as a new flow. */
export function importAsFlow(file: File): void {
  holdFile(file);
  go("/import");
}

/** Shows what it would come to in the open flow. Without a file, the drawer asks for one. */
export function importHere(file?: File): void {
  holdFile(file);
  useView.setState({ drawerFills: true });
  openDrawer("nifi", { nifi: "import" });
}

export const showExport = (): void => openDrawer("nifi", { nifi: "export" });

export function showReports(): void {
  useView.setState({ drawerFills: false });
  openDrawer("nifi", { nifi: undefined });
}
