import { isObject } from "../json";

/** What a person would be sorry to lose. Saved work and share links both hold it. */
export interface Work {
  /** The manifest, with its own line endings. */
  text: string;
  /** The policy settings as they were entered, or empty for the defaults. */
  settings: string;
}

export function isWork(value: unknown): value is Work {
  return isObject(value) && typeof value.text === "string" && typeof value.settings === "string";
}

export function sameWork(a: Work, b: Work): boolean {
  return a.text === b.text && a.settings === b.settings;
}

/** Beyond this the page would stall, and etcd would refuse the resource anyway. */
export const MAX_BYTES = 4 * 1024 * 1024;
