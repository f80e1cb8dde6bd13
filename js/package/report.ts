// What the core's functions return. A test holds their real output against these types.

import type { RuleId } from "./generated.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** An error means that the resource is refused; a warning, that it runs and will hurt. */
export type Severity = "error" | "warning";

/** Lines and columns start at 1. Columns count UTF-16 code units, as JavaScript does. The end is exclusive. */
export interface Range {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** A change to a resource. `path` has a string for each key and a number for each list index. */
export type Edit =
  | { op: "set"; path: readonly (string | number)[]; value: Json }
  | { op: "remove" | "quote"; path: readonly (string | number)[] }
  | { op: "rename"; path: readonly (string | number)[]; to: string };

export interface Fix {
  title: string;
  /** `fix` applies only safe fixes. The others are for a person to choose. */
  safe: boolean;
  edits: Edit[];
}

export interface Finding extends Range {
  rule: RuleId;
  severity: Severity;
  /** The field, such as `spec.tolerations[0].key`. */
  path: string;
  /** The whole line that admission shows. */
  message: string;
  help: string;
  fixes: Fix[];
}

export interface Result {
  /** Null for a document that can't be read. */
  kind: string | null;
  name: string | null;
  namespace?: string;
  /** Whether no finding is an error. */
  allowed: boolean;
  line: number;
  endLine: number;
  findings: Finding[];
}

export interface Report {
  /** One for each of Memwarden's resources and each unreadable document, in input order. */
  results: Result[];
  /** How many documents are of other kinds. */
  skipped: number;
}

/** Kubernetes objects, with the findings of the resources that they come from. */
export interface Output extends Report {
  objects: { [key: string]: Json }[];
  /** `objects` as a YAML stream. */
  yaml: string;
}

export interface Fixed {
  text: string;
  applied: { rule: RuleId; path: string; title: string }[];
}

export interface Rule {
  id: RuleId;
  /** Under the default settings. */
  severity: Severity;
  summary: string;
  explanation: string;
  remedy: string;
}
