import { type Json, own, type Path } from "./json";

/** The part of JSON Schema that the core's schemas use. */
export interface Schema {
  type?: string;
  description?: string;
  default?: Json;
  enum?: Json[];
  minimum?: number;
  maximum?: number;
  anyOf?: Schema[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  "x-order"?: string[];
  "x-suggestions"?: Json[];
}

export type Shape = "object" | "map" | "list" | "scalar";

export function shapeOf(schema: Schema): Shape {
  if (schema.type === "array") return "list";
  if (schema.type !== "object") return "scalar";
  return schema.properties ? "object" : "map";
}

export function childOf(schema: Schema, step: string | number): Schema | undefined {
  if (typeof step === "number") return schema.items;
  const values = schema.additionalProperties;
  return own(schema.properties, step) ?? (typeof values === "object" ? values : undefined);
}

export function schemaAt(root: Schema, path: Path): Schema | undefined {
  return path.reduce<Schema | undefined>((schema, step) => schema && childOf(schema, step), root);
}

/** As `schemaAt`. A map's value or a list's item, having no description, gets that of its collection. */
export function describedAt(root: Schema, path: Path): Schema | undefined {
  const schema = schemaAt(root, path);
  if (!schema || schema.description || path.length === 0) return schema;
  return { ...schema, description: describedAt(root, path.slice(0, -1))?.description };
}

/** An object's fields in reading order. */
export function fieldsOf(schema: Schema): [string, Schema][] {
  const order = schema["x-order"] ?? [];
  const rank = (key: string) => (order.includes(key) ? order.indexOf(key) : order.length);
  return Object.entries(schema.properties ?? {}).sort(([a], [b]) => rank(a) - rank(b));
}

/** The values that a field may have, if they can be listed. */
export function choicesOf(schema: Schema): Json[] {
  return schema.enum ?? schema["x-suggestions"] ?? (schema.type === "boolean" ? [true, false] : []);
}

/** Bounds that only keep a number within its integer type tell the reader nothing. */
const TYPE_BOUND = 2 ** 31 - 1;

export function rangeOf({ minimum = -Infinity, maximum = Infinity }: Schema): string | undefined {
  const [low, high] = [minimum > -TYPE_BOUND, maximum < TYPE_BOUND];
  if (low) return high ? `${minimum} to ${maximum}` : `${minimum} or more`;
  return high ? `At most ${maximum}` : undefined;
}

export function typeName(schema: Schema): string {
  const shape = shapeOf(schema);
  return shape === "scalar" ? (schema.anyOf ?? [schema]).map(({ type }) => type).join(" or ") : shape;
}

/** Fields without a type, such as `status`, are Kubernetes' to write. */
export function isWritable(schema: Schema): boolean {
  return typeName(schema) !== "";
}
