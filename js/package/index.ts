import * as wasm from "#wasm";
import type { Settings } from "./generated.js";
import type { Fixed, Json, Output, Report, Rule } from "./report.js";

export type { Memcached, MemcachedHealthCheck, RuleId, Settings } from "./generated.js";
export type * from "./report.js";

type Source = string | URL | Response | BufferSource | WebAssembly.Module;

let loading: Promise<void> | undefined;
let loaded = false;

/**
 * Loads the WebAssembly module, which must finish before any other function is called. Calling it
 * again does nothing, unless the last attempt failed.
 *
 * @param source The module, if it is not `memwarden_bg.wasm` beside this file.
 */
export function init(source?: Source): Promise<void> {
  loading ??= load(source ?? new URL("memwarden_bg.wasm", import.meta.url)).catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`memwarden could not load its WebAssembly module: ${cause}`, { cause });
  });
  return loading;
}

export default init;

/** Reaches Node's file system without an import, which bundlers for the browser would try to follow. */
declare const process: { getBuiltinModule?(id: "node:fs"): { readFileSync(file: URL): BufferSource } } | undefined;

async function load(source: Source): Promise<void> {
  const fs = typeof process === "undefined" ? undefined : process.getBuiltinModule?.("node:fs");
  const url = typeof source === "string" || source instanceof URL ? String(source) : "";
  await wasm.default({ module_or_path: fs && /^file:/i.test(url) ? fs.readFileSync(new URL(url)) : source });
  loaded = true;
}

/**
 * The findings for every resource in `text`, as `memwarden check --output json` prints them. Broken
 * YAML is a finding. Invalid settings throw.
 *
 * @param text YAML or JSON, with any number of documents.
 * @param settings As an object, or as the text of a settings file or of a Kubewarden policy.
 */
export function check(text: string, settings?: Settings | string): Report {
  return JSON.parse(core().check(manifest(text), settingsText(settings)));
}

/** The resources in `text`, with their defaults filled in. */
export function applyDefaults(text: string): Output {
  return JSON.parse(core().applyDefaults(manifest(text)));
}

/** The objects that the operator would create, without those that an error blocks. */
export function render(text: string, settings?: Settings | string): Output {
  return JSON.parse(core().render(manifest(text), settingsText(settings)));
}

/** Applies the safe fixes, keeping comments and layout. */
export function fix(text: string, settings?: Settings | string): Fixed {
  return JSON.parse(core().fix(manifest(text), settingsText(settings)));
}

/** The JSON Schema of Memwarden's kinds. */
export function schema(): { [key: string]: Json } {
  return JSON.parse(core().schema());
}

/** Every rule, with its reason and remedy. */
export function rules(): Rule[] {
  return JSON.parse(core().rules());
}

function core(): typeof wasm {
  if (!loaded) throw new Error("memwarden is not loaded yet: call `await init()` first");
  return wasm;
}

/** The bindings would read anything but a string as garbage. */
function manifest(text: unknown): string {
  if (typeof text === "string") return text;
  throw new TypeError(`memwarden takes YAML or JSON text, but got ${typeof text}; for an object, use JSON.stringify`);
}

function settingsText(settings: Settings | string | undefined): string {
  return typeof settings === "string" ? settings : JSON.stringify(settings ?? {});
}
