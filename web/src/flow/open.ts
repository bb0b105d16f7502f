import { replaceEqualDeep } from "@tanstack/react-query";
import { createContext, use } from "react";
import { create } from "zustand";
import { answer, api, refresh } from "../api/client";
import { asProblem, type Problem } from "../api/problem";
import { FlowModel } from "./model";

interface OpenFlow {
  /** The id or the name in the URL. */
  flow?: string;
  model?: FlowModel;
  problem?: Problem;
}

/** The one flow that the editor shows. */
export const useOpenFlow = create<OpenFlow>(() => ({}));

export const ModelContext = createContext<FlowModel | undefined>(undefined);

/** The present revision of the open flow. */
export function useModel(): FlowModel {
  const model = use(ModelContext);
  if (!model) throw new Error("useModel needs an open flow");
  return model;
}

/** The same, for a handler, which may run after further edits. */
export function currentModel(): FlowModel {
  const { model } = useOpenFlow.getState();
  if (!model) throw new Error("no flow is open");
  return model;
}

/** The `params` of a route that takes only the flow. */
export const onFlow = (flow: string = currentModel().id) => ({ path: { flow } });

/** Reads the open flow again. A failure leaves the last revision in place. */
export async function reloadFlow(): Promise<void> {
  const { flow, model } = useOpenFlow.getState();
  if (flow === undefined) return;
  const read = await answer(api.GET("/flows/{flow}", { params: onFlow(model?.id ?? flow) })).catch(asProblem);
  const { flow: stillOpen, model: before } = useOpenFlow.getState();
  if (stillOpen !== flow) return;
  if (read instanceof Error) return useOpenFlow.setState({ problem: read });
  if (before && read.revision < before.revision) return;
  const detail = replaceEqualDeep(before?.detail, read);
  useOpenFlow.setState({ model: detail === before?.detail ? before : new FlowModel(detail), problem: undefined });
  if (before && detail !== before.detail) void refresh("/flows/{flow}/nifi/reports");
  if (before && read.revision > before.revision) {
    void refresh("/flows/{flow}/text", "/flows/{flow}/usage", "/flows/{flow}/revisions", "/flows/{flow}/versions");
  }
}
