import { queries } from "../api/client";
import type { Schema } from "../api/types";
import { onFlow, useModel } from "../flow/open";

export type Report = Schema<"NifiImportReport">;
export type Finding = Schema<"NifiImportFinding">;

/** Those of the open flow's imports. */
export const useReports = () =>
  queries.useQuery("get", "/flows/{flow}/nifi/reports", { params: onFlow(useModel().id) });

export const unsettled = (findings: readonly Finding[]): number => findings.filter((one) => !one.settled).length;

/** How many findings still keep a step from starting. */
export const leftToDo = ({ unsupported, needs, needsHost }: Report): number =>
  unsettled([...unsupported, ...needs, ...needsHost]);
