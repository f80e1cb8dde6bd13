// Completion and hover help, both from the core's schema.

import {
  autocompletion,
  type Completion,
  type CompletionSource,
  insertCompletionText,
  startCompletion,
} from "@codemirror/autocomplete";
import { type EditorView, hoverTooltip } from "@codemirror/view";
import { read } from "../core";
import { type Json, show, valueAt } from "../json";
import {
  choicesOf,
  describedAt,
  fieldsOf,
  isWritable,
  rangeOf,
  type Schema,
  schemaAt,
  shapeOf,
  typeName,
} from "../schema";
import { splitCode } from "../ui/prose";
import { type Spot, spotAt, spotBeingTyped } from "./cursor";

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function explain(name: string, schema: Schema): HTMLElement {
  const words = splitCode(schema.description ?? "").map((part, index) => (index % 2 ? element("code", part) : part));
  const choices = schema.type === "boolean" ? [] : choicesOf(schema);
  const facts = [
    schema.default !== undefined && `Default: ${show(schema.default)}`,
    choices.length > 0 && `One of: ${choices.map(show).join(", ")}`,
    rangeOf(schema),
  ];
  const help = element(
    "div",
    element("strong", name),
    element("small", typeName(schema)),
    element("p", ...words),
    element("small", facts.filter(Boolean).join(" · ")),
  );
  help.className = "cm-help";
  return help;
}

function keyOptions({ path, root, resource }: Spot): Completion[] {
  const parent = path.slice(0, -1);
  return fieldsOf(schemaAt(root, parent) ?? {})
    .filter(([key, schema]) => isWritable(schema) && valueAt(resource, [...parent, key]) === undefined)
    .map(([key, schema], index) => ({
      label: key,
      detail: typeName(schema),
      boost: -index,
      info: () => explain(key, schema),
      apply: (view, _, from, to) => insertKey(view, key, schema, from, to),
    }));
}

/** Writes the key and what must follow it, then offers what comes next. */
function insertKey(view: EditorView, key: string, schema: Schema, from: number, to: number): void {
  const line = view.state.doc.lineAt(from);
  const [before, after] = [line.text.slice(0, from - line.from), line.text.slice(to - line.from)];
  const opensBlock = shapeOf(schema) !== "scalar" && /^[ -]*$/.test(before) && after.trim() === "";
  const opening = `\n${" ".repeat(before.length + 2)}${schema.type === "array" ? "- " : ""}`;
  const hasColon = /^["']?\s*:/.test(after);
  const suffix = hasColon ? "" : `:${opensBlock ? opening : " "}`;
  view.dispatch(insertCompletionText(view.state, key + suffix, from, to));
  if (!hasColon) startCompletion(view);
}

function valueOptions({ path, root }: Spot, quoted: boolean): Completion[] {
  const schema = schemaAt(root, path);
  if (!schema || shapeOf(schema) !== "scalar") return [];
  const values = new Set(choicesOf(schema));
  if (schema.default !== undefined) values.add(schema.default);
  // Bare, `False` would be read as a boolean.
  const written = (value: Json) => (quoted || read(show(value))[0] === value ? show(value) : JSON.stringify(value));
  return [...values].map((value, index) => ({
    label: show(value),
    apply: written(value),
    detail: value === schema.default ? "default" : undefined,
    boost: -index,
  }));
}

const complete: CompletionSource = (context) => {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(/\w[\w./%-]*/)?.from ?? pos;
  if (from === pos && !explicit && !context.matchBefore(/: /)) return null;
  const spot = spotBeingTyped(state.doc.toString(), from, pos);
  if (!spot) return null;
  const quoted = /["']/.test(state.sliceDoc(from - 1, from));
  return { from, options: spot.isKey ? keyOptions(spot) : valueOptions(spot, quoted), validFor: /^[\w./%-]*$/ };
};

const hover = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  const spot = word && spotAt(state.doc.toString(), word.to);
  const schema = spot && describedAt(spot.root, spot.path);
  if (!schema) return null;
  const name = spot.path.findLast((step) => typeof step === "string") ?? "";
  return { pos: word.from, end: word.to, create: () => ({ dom: explain(name, schema) }) };
});

export const assist = [autocompletion({ override: [complete], icons: false }), hover];
