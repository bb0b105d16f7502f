import { asProblem } from "../../api/problem";
import { base64Of, isNiFiFile } from "../../flow/files";
import { bytes } from "../../i18n/format";
import { importAsFlow } from "../../nifi/incoming";
import { useControl } from "../../ui/Field";
import styles from "../operations.module.css";
import { t } from "../words";

export interface ReadFile {
  base64?: string;
  fault?: string;
}

/** In base64 it must fit into one request. */
const largestFile = 8 * 1024 * 1024;

/** Gives a file's bytes as they are: the server knows how flow files may have been saved. NiFi's go to the importer. */
export function FlowFileInput({ onRead }: { onRead(file: ReadFile | undefined): void }) {
  const read = async (file: File | undefined) => {
    if (!file) return onRead(undefined);
    try {
      if (await isNiFiFile(file)) return importAsFlow(file);
      if (file.size > largestFile) {
        return onRead({ fault: t("fileTooLarge", { limit: bytes(largestFile), size: bytes(file.size) }) });
      }
      onRead({ base64: await base64Of(file) });
    } catch (thrown) {
      onRead({ fault: asProblem(thrown).detail });
    }
  };
  return (
    <input
      type="file"
      {...useControl()}
      className={styles.file}
      // Otherwise the same file, once it is mended, would not be read again.
      onClick={(event) => {
        event.currentTarget.value = "";
        onRead(undefined);
      }}
      onChange={(event) => read(event.target.files?.[0])}
    />
  );
}
