import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileX, KeyRound } from "lucide-react";
import { useState } from "react";
import { asProblem } from "../api/problem";
import type { Schema } from "../api/types";
import { useAction } from "../api/useAction";
import { base64Of, checkSize } from "../flow/files";
import { count } from "../i18n/format";
import { Button } from "../ui/Button";
import { Empty, Loading } from "../ui/Empty";
import { Field, Input } from "../ui/Field";
import { Form } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { common } from "../ui/words";
import { chooseFile, FileChoice } from "./FileChoice";
import { useWaitingFile } from "./incoming";
import styles from "./nifi.module.css";
import { describeFile, ReportView } from "./ReportView";
import type { Finding } from "./reports";
import { ValueInput } from "./ValueInput";
import { t } from "./words";

export type Upload = Pick<Schema<"NifiFlowImport">, "base64" | "file" | "key" | "parameters" | "name">;

/** Where a file is to go. */
export interface Destination {
  /** What will come of it, in a sentence. */
  outcome: string;
  /** Missing if what is made gets no name of its own. */
  nameLabel?: string;
  preview(upload: Upload): Promise<Schema<"NifiImported">>;
  make(upload: Upload): Promise<void>;
  cancel(): void;
}

const mostBytes = 24 * 1024 * 1024;

async function uploadOf(file: File): Promise<Upload> {
  checkSize(file.size, mostBytes);
  return { base64: await base64Of(file), file: file.name };
}

interface KeyPromptProps {
  encrypted: number;
  value: string;
  /** Why an import with it was refused. */
  refusal?: string;
  onChange(key: string): void;
  onTry(): Promise<void>;
}

function KeyPrompt({ encrypted, value, refusal, onChange, onTry }: KeyPromptProps) {
  const trying = useAction(onTry);
  const error = trying.problem?.detail ?? refusal;
  return (
    <form
      className={styles.key}
      onSubmit={(event) => {
        event.preventDefault();
        if (value) void trying.run();
      }}
    >
      <Field label={t("key")} help={t("keyHelp", { count: encrypted, number: count(encrypted) })} error={error}>
        <div className="row">
          <Input
            type="password"
            autoComplete="new-password"
            className={styles.value}
            value={value}
            onChange={onChange}
          />
          <Button type="submit" icon={KeyRound} busy={trying.busy}>
            {t("decrypt")}
          </Button>
        </div>
      </Field>
    </form>
  );
}

interface PreviewProps {
  upload: Upload;
  first: Schema<"NifiImported">;
  to: Destination;
}

function Preview({ upload, first, to }: PreviewProps) {
  const [opened, setOpened] = useState<Schema<"NifiImported">>();
  const [key, setKey] = useState("");
  const [name, setName] = useState("");
  const [values, setValues] = useState<Record<string, string>>({});
  const { report, name: usualName } = opened ?? first;
  const make = useAction(() => {
    // What the key has opened since is asked for no more.
    const typed = report.needs.flatMap(({ parameter = "" }) =>
      values[parameter] ? [[parameter, values[parameter]]] : [],
    );
    return to.make({
      ...upload,
      key: key || undefined,
      name: name.trim() || undefined,
      parameters: Object.fromEntries(typed),
    });
  });
  const tryKey = async () => setOpened(await to.preview({ ...upload, key }));
  const fieldFor = (need: Finding) => {
    const { parameter, declared } = need;
    if (!parameter || !declared) return null;
    const set = (value: string) => setValues({ ...values, [parameter]: value });
    return <ValueInput need={need} value={values[parameter] ?? ""} onChange={set} />;
  };
  return (
    <div className={styles.preview}>
      <div className={clsx("stack", styles.terms)}>
        <div>
          <h2 className="prose">{upload.file || t("pastedText")}</h2>
          <p className="soft">{describeFile(report)}</p>
        </div>
        {!opened && report.encrypted > 0 && (
          <KeyPrompt
            encrypted={report.encrypted}
            value={key}
            refusal={make.problem?.at("key")}
            onChange={setKey}
            onTry={tryKey}
          />
        )}
        {opened && <Notice tone="added">{t("decrypted")}</Notice>}
        <Form
          label={t("title")}
          action={make}
          fields={["name", "key"]}
          submit={t("import")}
          onSubmit={make.run}
          onCancel={to.cancel}
          buttons={<Button onClick={chooseFile}>{t("another")}</Button>}
        >
          {to.nameLabel && (
            <Field label={to.nameLabel} error={make.problem?.at("name")}>
              <Input autoFocus value={name} placeholder={usualName} onChange={setName} />
            </Field>
          )}
          <p className="soft">{to.outcome}</p>
        </Form>
      </div>
      <ReportView report={report} fieldFor={fieldFor} />
    </div>
  );
}

function Reading({ file, turn, to }: { file: File; turn: number; to: Destination }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["nifi-preview", turn],
    queryFn: async () => {
      const upload = await uploadOf(file);
      return { upload, first: await to.preview(upload) };
    },
    staleTime: "static",
    gcTime: 0,
  });
  if (data) return <Preview {...data} to={to} />;
  if (!error) return <Loading />;
  const { detail, code } = asProblem(error);
  const actions = (
    <>
      {code !== "invalid" && <Button onClick={() => refetch()}>{common("tryAgain")}</Button>}
      <Button onClick={chooseFile}>{t("another")}</Button>
      <Button kind="quiet" onClick={to.cancel}>
        {common("cancel")}
      </Button>
    </>
  );
  return (
    <div role="alert">
      <Empty icon={FileX} title={t("notImported", { name: file.name || t("pastedText") })} actions={actions}>
        {detail}
      </Empty>
    </div>
  );
}

/** Asks for a file, reports what it would come to, and imports it. Nothing is stored before that. */
export function ImportForm({ to }: { to: Destination }) {
  const { file, turn } = useWaitingFile();
  return file ? <Reading key={turn} file={file} turn={turn} to={to} /> : <FileChoice />;
}
