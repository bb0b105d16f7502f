import { useEffect, useState } from "react";
import { apiUrl } from "../../api/address";
import { queries } from "../../api/client";
import { follow } from "../../api/stream";
import type { Schema } from "../../api/types";
import { noticeCatalog } from "../../flow/catalogChanges";

type Overview = Schema<"MonitoringOverview">;

interface Live {
  overview?: Overview;
  stale: boolean;
}

function merge(before: Overview | undefined, event: Overview): Overview {
  if (!before || !event.partial) return event;
  const changed = new Map(event.flows.map((flow) => [flow.id, flow]));
  return { ...event, flows: before.flows.map((flow) => changed.get(flow.id) ?? flow) };
}

/** The health of all flows, new each second. */
export function useOverview(): Live & { error: unknown } {
  const [live, setLive] = useState<Live>({ stale: false });
  useEffect(() => {
    const onEvent = (event: Overview) => {
      setLive(({ overview }) => ({ overview: merge(overview, event), stale: false }));
      noticeCatalog(event.catalog);
    };
    const onStale = () => setLive(({ overview }) => ({ overview, stale: true }));
    return follow(apiUrl("/status/events"), { onEvent, onStale }, "overview");
  }, []);
  // Behind a proxy that holds streams back, the page still shows the flows.
  const once = queries.useQuery("get", "/status", undefined, { enabled: live.stale && !live.overview, gcTime: 0 });
  return live.overview ? { ...live, error: null } : { ...live, overview: once.data, error: once.error };
}
