import { cache, refresh } from "../api/client";
import { reloadFlow } from "./open";

let seen: number | undefined;

async function catchUp(): Promise<void> {
  // The list comes first, so that no form asks for a type that has gone.
  await cache.invalidateQueries({ queryKey: ["get", "/components"] });
  await reloadFlow();
  await refresh("/components/{type}", "/plugins");
}

/** Each status event numbers the server's components. When a plug-in comes or goes, so do problems, at the same revision. */
export function noticeCatalog(number: number): void {
  if (seen !== undefined && seen !== number) void catchUp();
  seen = number;
}
