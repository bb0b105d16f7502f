import type { FlowModel, Part } from "./model";

/** The version that names Weir's own component, whether or not a plug-in has taken its name. */
export const builtIn = "builtin";

/** A type's name, and the version of its plug-in that it is held to. */
export function splitType(type: string): { name: string; version?: string } {
  const [name = "", version] = type.split("@");
  return { name, version };
}

/** A type without its Java package, which would fill any line. */
export const shortType = (type: string): string => type.replace(/^([a-z_]\w*\.)+(?=[A-Z])/, "");

/** Whether a part only stands in for one of NiFi's. A misspelt type does not, nor does a part that has been put right. */
export function isPlaceholder(model: FlowModel, part: Part): boolean {
  if (part.kind !== "processor" && part.kind !== "service") return false;
  if (part.placeholder || (part.unknown && (part.importNote || shortType(part.type) !== part.type))) return true;
  if (!part.importNote) return false;
  // The mistakes of what is disabled are only warnings.
  const off = [part, ...model.pathTo(part.group)].some(({ disabled }) => disabled === "true");
  return model.problemsOf(part.id).some(({ needsHost, warning }) => !needsHost && (off || !warning));
}
