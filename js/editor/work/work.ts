import { isObject } from "../json";

/** What a person would be sorry to lose. Saved work and share links both hold it. */
export interface Work {
  /** The manifest, with its own line endings. */
  text: string;
  /** The policy settings as they were entered, or empty for the defaults. */
  settings: string;
}

export function parseWork(json: string): Work {
  const value: unknown = JSON.parse(json);
  if (!isObject(value) || typeof value.text !== "string" || typeof value.settings !== "string") {
    throw new Error("it holds no manifest");
  }
  return { text: value.text, settings: value.settings };
}

export function sameWork(a: Work, b: Work): boolean {
  return a.text === b.text && a.settings === b.settings;
}

/** Beyond this the page would stall, and etcd would refuse the resource anyway. */
export const MAX_BYTES = 4 * 1024 * 1024;
