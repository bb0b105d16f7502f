const startsAsJson = /^\s*\{/;
const hasWeirsKey = /\bweir"?\s*:\s*"?\d/;

/** Whether a text is for the importer, which then tells its format. Weir's own files may name NiFi's classes too. */
export function isFromNiFi(text: string): boolean {
  if (!startsAsJson.test(text)) return /^\s*</.test(text) || /^(MiNiFi Config Version|Flow Controller)\s*:/m.test(text);
  return /"(flowContents|rootGroup)"\s*:/.test(text) || (text.includes("org.apache.nifi.") && !hasWeirsKey.test(text));
}
