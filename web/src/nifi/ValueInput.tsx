import { Input, TextArea } from "../ui/Field";
import styles from "./nifi.module.css";
import type { Finding } from "./reports";
import { t } from "./words";

interface ValueInputProps {
  need: Finding;
  value: string;
  onChange(value: string): void;
}

/** For the parameter that a need names. */
export function ValueInput({ need: { parameter = "", declared }, value, onChange }: ValueInputProps) {
  const label = t(declared?.secret ? "secretFor" : "valueFor", { parameter });
  const shared = { "aria-label": label, placeholder: label, className: styles.value, value, onChange };
  // An input would drop the line breaks of a query.
  if (!declared?.secret) return <TextArea rows={1} spellCheck={false} {...shared} />;
  return <Input type="password" autoComplete="new-password" {...shared} />;
}
