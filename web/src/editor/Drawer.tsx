import clsx from "clsx";
import { ChevronDown, Maximize2, Minimize2 } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { flushSync } from "react-dom";
import { useCommands } from "../app/commands";
import { useParam } from "../app/location";
import { usePreferences } from "../app/preferences";
import { camera } from "../canvas/camera";
import { useErrorCounts } from "../flow/errorCounts";
import { useModel } from "../flow/open";
import { useStatus } from "../flow/status";
import { closeDrawer, currentGroup, type DrawerName, drawers, openDrawer, useChosen, useView } from "../flow/view";
import { compact } from "../i18n/format";
import { useCheck } from "../inspector/check";
import { leftToDo, useReports } from "../nifi/reports";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { Splitter } from "../ui/Splitter";
import { Badge } from "../ui/State";
import { Tabs } from "../ui/Tabs";
import type { Tone } from "../ui/tone";
import { showVersions } from "../versions/comparison";
import { useTyping } from "../yaml/draft";
import styles from "./FlowPage.module.css";
import { t } from "./words";

const panels: Record<DrawerName, ComponentType> = {
  problems: lazy(() => import("../inspector/ProblemsPanel")),
  bulletins: lazy(() => import("../trouble/BulletinsPanel")),
  queue: lazy(() => import("../data/QueuePanel")),
  errors: lazy(() => import("../data/ErrorsPanel")),
  provenance: lazy(() => import("../lineage/ProvenancePanel")),
  preview: lazy(() => import("../trial/PreviewPanel")),
  jolt: lazy(() => import("../trial/JoltPanel")),
  charts: lazy(() => import("../charts/ChartsPanel")),
  yaml: lazy(() => import("../yaml/YamlPanel")),
  history: lazy(() => import("../versions/HistoryPanel")),
  nifi: lazy(() => import("../nifi/NiFiPanel")),
};

const tally = (count: number | undefined, tone: Tone) => (count ? <Badge tone={tone}>{compact(count)}</Badge> : null);

function DrawerTabs({ open }: { open: DrawerName | undefined }) {
  const { id: flowId, parts } = useModel();
  const { findings } = useCheck();
  const [typing] = useTyping(flowId);
  const chosen = parts.get(useChosen() ?? "");
  const errors = useErrorCounts().total;
  const bulletins = useStatus(({ flow }) => flow?.bulletins);
  const reports = useReports().data?.reports ?? [];
  const badges: Partial<Record<DrawerName, ReactNode>> = {
    problems: tally(findings.length, findings.every((one) => one.warning) ? "calm" : "pressure"),
    bulletins: tally(bulletins, "pressure"),
    errors: tally(errors, "error"),
    nifi: tally(
      reports.reduce((sum, report) => sum + leftToDo(report), 0),
      "pressure",
    ),
    yaml: typing && open !== "yaml" && <Badge tone="accent">{t("unapplied")}</Badge>,
  };
  const offered: Partial<Record<DrawerName, boolean>> = {
    jolt: chosen?.kind === "processor" && chosen.type.startsWith("Jolt"),
    nifi: reports.length > 0,
  };
  const tabs = drawers
    .filter((id) => id === open || offered[id] !== false)
    .map((id) => ({ id, label: t(id), badge: badges[id] }));
  return (
    <Tabs
      label={t("drawer")}
      tabs={tabs}
      value={open}
      onChange={(id) => (id === open ? closeDrawer() : openDrawer(id, { nifi: undefined }))}
    />
  );
}

/** What had the focus goes with the drawer. */
function leave(): void {
  flushSync(closeDrawer);
  if (document.activeElement === document.body) camera.focus();
}

/** The panels beneath the canvas. Folded, it still shows their tabs and counts. */
export function Drawer() {
  const wanted = useParam("drawer");
  const open = drawers.find((name) => name === wanted);
  const height = usePreferences((preferences) => preferences.drawerHeight);
  const fills = useView((view) => view.drawerFills) && open !== undefined;
  const Panel = open && panels[open];
  const resize = (drawerHeight: number) => usePreferences.setState({ drawerHeight });
  useCommands(() => [
    ...drawers.map((name) => ({
      id: `drawer.${name}`,
      title: t("show", { panel: t(name) }),
      words: name === "bulletins" ? t("bulletinWords") : undefined,
      run: () => openDrawer(name, { nifi: undefined }),
    })),
    { id: "versions", title: t("versions"), words: "git registry", run: () => showVersions(currentGroup()) },
    { id: "drawer", title: t("foldDrawer"), keys: ["\\"], run: () => (open ? leave() : openDrawer("problems")) },
  ]);
  return (
    <section
      data-panel
      aria-label={t("drawer")}
      className={clsx(styles.drawer, fills && styles.filling)}
      style={{ height: open && !fills ? height : undefined }}
    >
      {open && !fills && (
        <Splitter
          label={t("drawerHeight")}
          edge="top"
          size={height}
          min={160}
          max={innerHeight - 208}
          onResize={resize}
        />
      )}
      <div className={clsx("row", styles.drawerHead)}>
        <DrawerTabs open={open} />
        {open && (
          <>
            <IconButton
              small
              icon={fills ? Minimize2 : Maximize2}
              label={t(fills ? "shrink" : "enlarge")}
              onClick={() => useView.setState({ drawerFills: !fills })}
            />
            <IconButton small icon={ChevronDown} label={t("closeDrawer")} onClick={leave} />
          </>
        )}
      </div>
      {Panel && (
        <div role="tabpanel" aria-label={t(open)} className={styles.panel}>
          <Boundary key={open}>
            <Panel />
          </Boundary>
        </div>
      )}
    </section>
  );
}
