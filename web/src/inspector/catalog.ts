import { queries, type Reading } from "../api/client";
import type { Schema } from "../api/types";
import { builtIn, splitType } from "../flow/types";

export type Component = Schema<"TrialComponent">;
export type Property = Schema<"CatalogProperty">;

const lasting = { staleTime: Number.POSITIVE_INFINITY, gcTime: Number.POSITIVE_INFINITY };

export const useCatalog = () => queries.useQuery("get", "/components", {}, lasting);

/** A type's declaration, or null if the server has no such type. */
export function useComponent(type: string): Reading<Component | null> {
  const catalog = useCatalog();
  const { name, version } = splitType(type);
  const known = catalog.data?.components.some(
    (one) => one.type === name && (!version || (one.versions ?? [builtIn]).includes(version)),
  );
  const component = queries.useQuery(
    "get",
    "/components/{type}",
    { params: { path: { type } } },
    { ...lasting, enabled: known === true },
  );
  if (known) return component;
  return { data: known === false ? null : undefined, error: catalog.error, refetch: catalog.refetch };
}

/** Gives a property's value, null if it is not set, or undefined if only the server can tell. */
export type LookUp = (name: string) => string | null | undefined;

/** Whether a property counts with these values of the others. In doubt it does. */
export function applies(component: Component, name: string, lookUp: LookUp): boolean {
  return (component.propertyWhen[name] ?? []).every(({ property, values }) => {
    const given = lookUp(property);
    if (!applies(component, property, lookUp)) return false;
    if (given === undefined) return true;
    const text = (given ?? component.properties.find((one) => one.name === property)?.default ?? "").toLowerCase();
    return text !== "" && (values.length === 0 || values.some((value) => value.toLowerCase() === text));
  });
}
