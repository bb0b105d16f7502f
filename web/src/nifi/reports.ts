import { queries } from "../api/client";
import type { Schema } from "../api/types";
import { onFlow, useModel } from "../flow/open";

export type Report = Schema<"NifiImportReport">;
export type Finding = Schema<"NifiImportFinding">;

/** Those of the open flow's imports. */
export const useReports = () =>
  queries.useQuery("get", "/flows/{flow}/nifi/reports", { params: onFlow(useModel().id) });

/** A finding or a position. */
export type Entry = Pick<Finding, "component" | "settled" | "entry">;

/** Ticks off entries that Weir cannot see being put right. Only an editor of a stored report has it. */
export type Tick = ((entries: readonly Entry[]) => Promise<unknown>) | undefined;

export const unsettled = (entries: readonly Entry[]): number => entries.filter((one) => !one.settled).length;

export const findingsLeft = ({ unsupported, needs, needsHost }: Report): number =>
  unsettled([...unsupported, ...needs, ...needsHost]);

export const leftToDo = (report: Report): number => findingsLeft(report) + unsettled(report.positions);
