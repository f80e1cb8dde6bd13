// What can be written at the cursor, from the core's schema.

import {
  type Completion,
  type CompletionSource,
  insertCompletionText,
  startCompletion,
} from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { read } from "../core";
import { keysOfMap } from "../form/layout";
import { type Json, show, valueAt } from "../json";
import { choicesOf, describedAt, fieldsOf, isWritable, type Schema, schemaAt, shapeOf, typeName } from "../schema";
import { type Spot, spotBeingTyped } from "./cursor";
import { explain } from "./help";

export const suggest: CompletionSource = (context) => {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(/\w[\w./%-]*/)?.from ?? pos;
  if (from === pos && !explicit && !context.matchBefore(/: /)) return null;
  const to = wordEnd(state, pos);
  const spot = spotBeingTyped(state.doc.toString(), from, to);
  if (!spot) return null;
  const validFor = /^[\w./%-]*$/;
  if (spot.isKey) return { from, options: keyOptions(spot), validFor };

  const schema = schemaAt(spot.root, spot.path);
  if (!schema || shapeOf(schema) !== "scalar") return null;
  const quoted = /["']/.test(state.sliceDoc(from - 1, from));
  const option = (value: Json, index = 0) => valueOption(value, schema, quoted, index);
  const choices = choicesOf(schema);
  if (choices.length > 0) return { from, options: choices.map(option), validFor };
  // Where any value will do, the default is a place to start: `10` is no abbreviation of `1024`.
  return from === to && schema.default !== undefined ? { from, options: [option(schema.default)] } : null;
};

/** A suggestion is matched with the word up to the cursor, but replaces all of it. */
function wordEnd({ doc }: EditorState, position: number): number {
  return position + doc.sliceString(position, doc.lineAt(position).to).search(/[^\w./%-]|$/);
}

function keyOptions({ path, root, resource }: Spot): Completion[] {
  const parent = path.slice(0, -1);
  const holder = schemaAt(root, parent) ?? {};
  const keys = shapeOf(holder) === "map" ? keysOfMap(String(parent.at(-1))) : fieldsOf(holder).map(([key]) => key);
  return keys
    .map((key) => ({ key, schema: describedAt(root, [...parent, key]) ?? {} }))
    .filter(({ key, schema }) => isWritable(schema) && valueAt(resource, [...parent, key]) === undefined)
    .map(({ key, schema }, index) => ({
      label: key,
      detail: typeName(schema),
      boost: -index,
      info: () => explain(key, schema),
      apply: (view, _, from, to) => insertKey(view, key, schema, from, wordEnd(view.state, to)),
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

function valueOption(value: Json, schema: Schema, quoted: boolean, index: number): Completion {
  const label = show(value);
  // Bare, `False` would be read as a boolean.
  const written = quoted || read(label)[0] === value ? label : JSON.stringify(value);
  return {
    label,
    detail: value === schema.default ? "default" : undefined,
    boost: -index,
    apply: (view, _, from, to) =>
      view.dispatch(insertCompletionText(view.state, written, from, wordEnd(view.state, to))),
  };
}
