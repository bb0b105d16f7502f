import clsx from "clsx";
import { ArrowLeftRight, BookOpen, Import, type LucideIcon, Plus, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { setParams } from "../../app/location";
import { Button, LinkButton } from "../../ui/Button";
import styles from "../operations.module.css";
import { t } from "../words";

function Way({
  way,
  icon: Icon,
  children,
}: {
  way: "canvas" | "task" | "nifi" | "example";
  icon: LucideIcon;
  children: ReactNode;
}) {
  return (
    <li className={clsx("stack-tight", styles.way)}>
      <Icon size={24} strokeWidth={1.5} aria-hidden />
      <h3>{t(`way.${way}`)}</h3>
      <p className="soft grow">{t(`way.${way}About`)}</p>
      {children}
    </li>
  );
}

/** What a server without flows shows to someone who may make one. */
export function Welcome() {
  return (
    <section className={clsx("stack", styles.welcome)}>
      <div>
        <h2>{t("welcome")}</h2>
        <p className="soft">{t("welcomeAbout")}</p>
      </div>
      <ul className={styles.ways}>
        <Way way="canvas" icon={Workflow}>
          <Button kind="primary" icon={Plus} onClick={() => setParams({ new: "empty" })}>
            {t("newFlow")}
          </Button>
        </Way>
        <Way way="task" icon={ArrowLeftRight}>
          <LinkButton to="/new-task">{t("newTask")}</LinkButton>
        </Way>
        <Way way="nifi" icon={Import}>
          <LinkButton to="/import">{t("importNiFi")}</LinkButton>
        </Way>
        <Way way="example" icon={BookOpen}>
          <Button onClick={() => setParams({ new: "example" })}>{t("seeExamples")}</Button>
        </Way>
      </ul>
      <p>
        <Link href="/?new=file">{t("haveFile")}</Link>
      </p>
    </section>
  );
}
