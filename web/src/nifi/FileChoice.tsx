import clsx from "clsx";
import { FileUp } from "lucide-react";
import { Button } from "../ui/Button";
import { pickFile } from "../ui/pickFile";
import { holdFile } from "./incoming";
import styles from "./nifi.module.css";
import { t } from "./words";

export async function chooseFile(): Promise<void> {
  const file = await pickFile();
  if (file) holdFile(file);
}

const sources = ["definition", "template", "instance", "minifi"] as const;

/** Asks for a file, and says where NiFi has each kind. */
export function FileChoice() {
  return (
    <div className={clsx("stack", styles.choice)}>
      <div className={clsx("stack-tight", styles.target)}>
        <FileUp size={28} strokeWidth={1.5} aria-hidden />
        <Button kind="primary" autoFocus onClick={chooseFile}>
          {t("choose")}
        </Button>
        <p className="soft">{t("orDrop")}</p>
      </div>
      <dl className={styles.sources}>
        {sources.map((source) => (
          <div key={source}>
            <dt>{t(`source.${source}`)}</dt>
            <dd className="soft">{t(`source.${source}Where`)}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
