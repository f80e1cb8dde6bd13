// Which field is at a position? The core answers: put a marker there, parse, and look for the marker.
// That holds for block style, flow style, JSON and aliases alike, with no second YAML parser.

import { read, schemas } from "../core";
import { isObject, type Json, own, type Path, valueAt } from "../json";
import { type Schema, schemaAt } from "../schema";

const MARKER = "zzCURSORzz";

export interface Spot {
  /** From the resource's root. For a key, the last step is that key. */
  path: Path;
  isKey: boolean;
  /** The schema of the resource around the spot, and that resource. */
  root: Schema;
  resource: Json;
}

/** The key or value that `position` is within. */
export function spotAt(text: string, position: number): Spot | undefined {
  const [before, after] = documentAround(text, position, position);
  return findSpot(before + MARKER + after);
}

/** The key or value that is being typed from `from` to `to`, in text that may not parse as it stands. */
export function spotBeingTyped(text: string, from: number, to: number): Spot | undefined {
  const [before, after] = documentAround(text, from, to);
  const [restOfLine = ""] = after.split("\n", 1);
  const startsLine = /^[ ]*(- +)*$/.test(before.slice(before.lastIndexOf("\n") + 1));
  const typed = before + MARKER + (startsLine && !restOfLine.includes(":") ? ": " : "");
  const spot = findSpot(typed + after) ?? findSpot(typed + restOfLine);
  const parent = spot?.path.slice(0, -1) ?? [];
  // After a dash comes a key in a list of objects, but a value in a list of strings.
  if (spot?.isKey && typeof parent.at(-1) === "number" && !schemaAt(spot.root, parent)?.properties) {
    return { ...spot, path: parent, isKey: false };
  }
  // A word within a longer value, such as an image's tag, can't be completed as if it were the value.
  return spot && (spot.isKey || valueAt(spot.resource, spot.path) === MARKER) ? spot : undefined;
}

/** Leaves out the other documents, which may be large or broken. */
function documentAround(text: string, from: number, to: number): [string, string] {
  const start = text.slice(0, from).lastIndexOf("\n---");
  const end = text.indexOf("\n---", to);
  return [text.slice(start + 1, from), text.slice(to, end < 0 ? undefined : end)];
}

function findSpot(text: string): Spot | undefined {
  for (const document of read(text)) {
    const found = findMarker(document, []);
    if (!found) continue;
    const [first, second] = found.path;
    const prefix = first === "items" && typeof second === "number" ? 2 : 0;
    const resource = valueAt(document, found.path.slice(0, prefix)) ?? null;
    const root = rootSchema(resource);
    return root && { ...found, path: found.path.slice(prefix), root, resource };
  }
  return undefined;
}

function findMarker(value: Json, path: Path): { path: Path; isKey: boolean } | undefined {
  if (typeof value === "string") return value.includes(MARKER) ? { path, isKey: false } : undefined;
  const entries = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  for (const [step, child] of entries) {
    if (typeof step === "string" && step.includes(MARKER)) {
      return { path: [...path, step.replace(MARKER, "")], isKey: true };
    }
    const found = findMarker(child, [...path, step]);
    if (found) return found;
  }
  return undefined;
}

function rootSchema(resource: Json): Schema | undefined {
  const kind = String(valueAt(resource, ["kind"]) ?? "");
  if (kind !== "" && !kind.includes(MARKER)) return own(schemas(), kind);
  // The kind is still to be chosen.
  const [first] = Object.values(schemas());
  const anyKind = { ...first?.properties?.kind, enum: Object.keys(schemas()) };
  return { ...first, properties: { ...first?.properties, kind: anyKind } };
}
