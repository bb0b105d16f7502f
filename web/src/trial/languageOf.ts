import type { Schema } from "../api/types";

export type Language = "expression" | "recordpath" | "jsonpath" | "regex" | "sql" | "json" | "script";

type Property = Schema<"CatalogProperty">;

/** The value of another property of the same part, as it is typed. */
export type Settings = (name: string) => string | undefined;

const byName: [RegExp, Language][] = [
  [/^Script Body$/, "script"],
  [/^(Jolt Specification|Schema Text|Avro schema|Record schema)$/, "json"],
  [/^(SQL|SQL (Pre-|Post-)?Query|SQL Statement|Custom Query|Validation Query|Where|Additional WHERE Clause)$/, "sql"],
  [/^(Pre-Processing|Post-Processing|Before Run|After Run) SQL$/, "sql"],
  [/Record ?Path$/, "recordpath"],
  [/^JsonPath Expression$/, "jsonpath"],
  [/Regular Expression$|^(File|Path|Unfinished File) Filter$|Header( Name)? Pattern$/, "regex"],
  [/^(Delete Attributes Expression|Column Name Translation Pattern)$/, "regex"],
  [/Regex\)?$|(DN|Attributes|Line Start) Pattern$/, "regex"],
  [/^(Allowed Paths|HTTP Headers for Attributes|Attributes for HTTP Response)$/, "regex"],
];

/** Names that mean JSON only to the steps for stores of documents. */
const documentStore = /Mongo|Elasticsearch/;
const documentJson =
  /^((Update )?Query|Query Clause|Projection|Sort|Aggregations|(Script )?Fields|Script|Dynamic Templates)$/;

/** The language of the properties that a user names, by component. */
const userNamed: Record<string, (settings: Settings) => Language | undefined> = {
  AvroSchemaRegistry: () => "json",
  EvaluateJsonPath: () => "jsonpath",
  JsonPathReader: () => "jsonpath",
  ExtractText: () => "regex",
  LookupRecord: () => "recordpath",
  PartitionRecord: () => "recordpath",
  QueryRecord: () => "sql",
  RouteOnContent: () => "regex",
  RouteText: (settings) => (/regular expression/i.test(settings("Matching Strategy") ?? "") ? "regex" : undefined),
  UpdateRecord: (settings) =>
    /record.?path/i.test(settings("Replacement Value Strategy") ?? "") ? "recordpath" : undefined,
};

/** `own` is the name that a user gave it, if the component leaves that to them. */
export function languageOf(
  component: string,
  property: Property,
  own: string | undefined,
  settings: Settings = () => undefined,
): Language | undefined {
  if (property.sensitive || property.values || property.services || property.unsupported) return undefined;
  const plain = property.expression ? "expression" : undefined;
  if (property.type !== "text") return plain;
  if (own !== undefined) return userNamed[component]?.(settings) ?? plain;
  if (component === "ReplaceText" && property.name === "Search Value") {
    return /^regex/i.test(settings("Replacement Strategy") ?? "regex") ? "regex" : plain;
  }
  if (documentStore.test(component) && documentJson.test(property.name)) return "json";
  return byName.find(([name]) => name.test(property.name))?.[1] ?? plain;
}

/** Whether it often has several lines, so that Enter starts a new one. */
export const isLong = (language: Language): boolean => ["sql", "json", "script"].includes(language);
