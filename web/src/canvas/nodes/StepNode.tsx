import clsx from "clsx";
import { SquareDashed } from "lucide-react";
import { memo } from "react";
import { useStatus } from "../../flow/status";
import { isPlaceholder } from "../../flow/types";
import { State } from "../../ui/State";
import { states } from "../../ui/tone";
import { common } from "../../ui/words";
import { iconOf } from "../icons";
import { stateOf } from "../readings";
import type { SceneNode } from "../scene";
import { useSheet } from "../sheet";
import { typeOf } from "../speech";
import { t } from "../words";
import { Flags } from "./Flags";
import styles from "./Node.module.css";
import { Ports } from "./Ports";
import { Rate } from "./Rate";
import { useFrame } from "./useFrame";

const atRest = ["stopped", "disabled", "invalid"];

/** A processor, a group, a port or a funnel. */
export const StepNode = memo(function StepNode({ node }: { node: SceneNode }) {
  const { model, live } = useSheet();
  const { id, part } = node;
  const state = useStatus((status) => (live ? stateOf(model, part, status) : undefined));
  const why = useStatus(({ steps }) => (live ? steps.get(id)?.detail : undefined));
  const placeholder = isPlaceholder(model, part);
  const [Icon, type] = [placeholder ? SquareDashed : iconOf(part), typeOf(part)];
  const condition = placeholder ? t("placeholder") : state && common(`state.${state}`);
  const frame = useFrame(node, [part.name, type, condition].filter(Boolean).join(", "));
  const isCard = part.kind === "processor" || part.kind === "group";
  const tone = state ? states[state].tone : "calm";
  // A port or a funnel has no room to say that all is well.
  const showsState = isCard || tone !== "calm" || state === "disabled";
  const description = part.kind === "label" ? undefined : part.description;
  return (
    <div
      {...frame}
      className={clsx(styles.node, styles[part.kind])}
      data-kind={part.kind}
      data-state={state}
      data-tone={tone}
      data-placeholder={placeholder || undefined}
    >
      <span className={styles.icon} title={isCard ? undefined : type}>
        <Icon size={16} aria-hidden />
      </span>
      <span className={clsx("clip", styles.name)} title={[part.name, description].filter(Boolean).join("\n")}>
        {part.name}
      </span>
      {part.kind === "processor" && <span className={clsx("clip", styles.type)}>{type}</span>}
      {state && showsState && (
        <span className={styles.state} title={why}>
          {placeholder ? t("placeholder") : <State name={state} />}
        </span>
      )}
      {live && isCard && <Rate id={id} working={state !== undefined && !atRest.includes(state)} />}
      <Ports node={node} />
      <Flags part={part} />
    </div>
  );
});
