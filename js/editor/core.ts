// The editor's view of the core. The npm package exposes less than this.

import * as wasm from "#wasm";
import type * as api from "../package/report";
import type { Json, Path } from "./json";
import type { Schema } from "./schema";

export type { Edit, Fix, Range } from "../package/report";

export interface Finding extends api.Finding {
  /** `path`, step by step. */
  segments: Path;
  /** `message` without the path. */
  detail: string;
}

/** In bytes. */
export interface Budget {
  cache: number;
  minimumOverhead: number;
  recommendedOverhead: number;
  limit: number | null;
}

/** One of our resources in the text, or a document that should be one and can't be read as such. */
export interface Outcome extends Omit<api.Result, "findings"> {
  findings: Finding[];
  /** As written, if it is of a kind that the core knows. */
  value: Json;
  defaulted: Json;
  budget: Budget | null;
}

export type Resource = Outcome & { kind: string };

export function isResource(outcome: Outcome | undefined): outcome is Resource {
  return outcome !== undefined && outcome.value !== null;
}

export interface Inspection {
  results: Outcome[];
  /** How many documents are of other kinds. */
  skipped: number;
}

export interface Preview {
  defaulted: string;
  /** `yaml` is null for a child that an error blocks. */
  children: { kind: string; yaml: string | null }[];
}

export async function load(): Promise<void> {
  await wasm.default({ module_or_path: new URL("memwarden_bg.wasm", import.meta.url) });
}

export function inspect(text: string, settings: string): Inspection {
  return JSON.parse(wasm.inspect(text, settings));
}

export function preview(text: string, index: number, settings: string): Preview {
  return JSON.parse(wasm.preview(text, index, settings));
}

/** Throws if the text can't be edited there. */
export function edit(text: string, index: number, edits: api.Edit[]): string {
  return wasm.edit(text, index, JSON.stringify(edits));
}

export function fixAll(text: string, settings: string): string {
  return JSON.parse(wasm.fix(text, settings)).text;
}

export function locate(text: string, index: number, path: Path): api.Range | null {
  return JSON.parse(wasm.locate(text, index, JSON.stringify(path)));
}

/** Every document's value, or none if the text is not YAML. */
export function read(text: string): Json[] {
  return JSON.parse(wasm.read(text));
}

/** Why the settings can't be used, if they can't. */
export function settingsError(settings: string): string | undefined {
  try {
    wasm.check("", settings);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

let cachedSchemas: Record<string, Schema> | undefined;

/** Each kind's schema, by its name. */
export function schemas(): Record<string, Schema> {
  cachedSchemas ??= JSON.parse(wasm.schemas()).kinds as Record<string, Schema>;
  return cachedSchemas;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
