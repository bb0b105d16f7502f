import { Problem } from "../api/problem";
import { bytes } from "../i18n/format";
import { isFromNiFi } from "./origin";
import { t } from "./words";

const mostBytes = 16 * 1024 * 1024;
const mostFaults = 3;

/** Its detail follows a colon, as in "Nothing was pasted: ". */
const refusal = (detail: string) => new Problem({ status: 422, title: "", code: "invalid", detail });

export function checkSize(size: number, most: number = mostBytes): void {
  if (size > most) throw refusal(t("tooLarge", { size: bytes(size), most: bytes(most) }));
}

/** Gives the text back, unless it is too large or from NiFi. A refusal is thrown as a Problem. */
export function checkFlowText(text: string): string {
  checkSize(text.length);
  if (isFromNiFi(text)) throw refusal(t("fromNiFi"));
  return text;
}

async function read(file: Blob, how: "readAsText" | "readAsDataURL"): Promise<string> {
  // Unlike file.text(), a FileReader heeds the byte-order mark.
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader[how](file);
  });
  if (typeof reader.result !== "string") throw refusal(t("unreadable"));
  return reader.result;
}

export const base64Of = async (file: File): Promise<string> => (await read(file, "readAsDataURL")).split(",")[1] ?? "";

/** Whether a file is for the importer. Only NiFi's come gzipped. */
export async function isNiFiFile(file: File): Promise<boolean> {
  const start = await read(file.slice(0, mostBytes), "readAsText");
  return start.startsWith("\x1f\uFFFD") || isFromNiFi(start);
}

/** The text of a flow file in UTF-8, or in UTF-16 with a byte-order mark. A refusal is thrown as a Problem. */
export async function readFlowFile(file: File): Promise<string> {
  checkSize(file.size);
  const text = (await read(file, "readAsText")).replace(/\r\n?/g, "\n");
  const garbled = text.search(/[\0\uFFFD]/);
  if (garbled >= 0) throw refusal(t("notText", { line: text.slice(0, garbled).split("\n").length }));
  return text;
}

/** Why a flow's text was refused, with the lines. */
export function faultsOfText({ errors, detail }: Problem): string {
  const faults = errors.map(({ line, message }) => (line ? t("atLine", { line, message }) : message));
  return faults.slice(0, mostFaults).join("\n") || detail;
}
