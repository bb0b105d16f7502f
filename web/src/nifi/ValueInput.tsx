import { Input } from "../ui/Field";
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
  return (
    <Input
      type={declared?.secret ? "password" : "text"}
      autoComplete={declared?.secret ? "new-password" : "off"}
      aria-label={label}
      placeholder={label}
      className={styles.value}
      value={value}
      onChange={onChange}
    />
  );
}
