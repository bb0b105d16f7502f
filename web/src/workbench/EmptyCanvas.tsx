import clsx from "clsx";
import { BookOpen, FileUp, Import, type LucideIcon, Plus } from "lucide-react";
import { useState } from "react";
import { runCommand } from "../app/commands";
import { root } from "../flow/model";
import { useView } from "../flow/view";
import { t as ofNiFi } from "../nifi/words";
import { Empty } from "../ui/Empty";
import { Keys } from "../ui/State";
import styles from "./EmptyCanvas.module.css";
import { Examples } from "./Examples";
import { useSituation } from "./situation";
import { t } from "./words";

interface OfferProps {
  icon: LucideIcon;
  title: string;
  help?: string;
  keys?: string;
  onClick(): void;
}

function Offer({ icon: Icon, title, help, keys, onClick }: OfferProps) {
  return (
    <button type="button" className={styles.offer} onClick={onClick}>
      <Icon size={20} strokeWidth={1.75} aria-hidden />
      <span className="grow">
        <b>{title}</b>
        {help && <span className="soft small">{help}</span>}
      </span>
      {keys && <Keys chord={keys} />}
    </button>
  );
}

function Offers({ top }: { top: boolean }) {
  const [browsing, setBrowsing] = useState(false);
  if (browsing) return <Examples onBack={() => setBrowsing(false)} />;
  return (
    <div className={clsx("stack-tight", styles.panel)}>
      <h2 className={styles.title}>{t(top ? "emptyFlow" : "emptyGroup")}</h2>
      <Offer
        icon={Plus}
        title={t(top ? "addSource" : "addStep")}
        help={top ? t("addSourceHelp") : undefined}
        keys="a"
        onClick={() => useView.setState({ adding: { sources: top } })}
      />
      {top && (
        <Offer icon={BookOpen} title={t("openExample")} help={t("openExampleHelp")} onClick={() => setBrowsing(true)} />
      )}
      <Offer
        icon={FileUp}
        title={t("openFile")}
        help={t("openFileHelp")}
        keys="mod+v"
        onClick={() => runCommand("openFile")}
      />
      <Offer
        icon={Import}
        title={ofNiFi("title")}
        help={ofNiFi("offerHelp")}
        onClick={() => runCommand("importNiFi")}
      />
    </div>
  );
}

/** Lies over a drawing that has nothing in it, and offers the ways to begin. */
export function EmptyCanvas() {
  const { group, editable } = useSituation();
  const adding = useView((view) => view.adding !== undefined);
  const top = group === root;
  if (adding) return null;
  return (
    <div data-canvas-keys className={styles.cover}>
      {editable ? (
        <Offers top={top} />
      ) : (
        <Empty title={t(top ? "emptyFlow" : "emptyGroup")}>{t("emptyForViewer")}</Empty>
      )}
    </div>
  );
}
