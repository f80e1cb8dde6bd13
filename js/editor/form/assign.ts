import { edit, inspect } from "../core";
import { type Json, type Path, valueAt } from "../json";

/** The text with a field of its `index`th resource set, or removed. See `FormActions.assign`. */
export function assign(text: string, index: number, path: Path, value: Json | undefined, keep: number): string {
  if (value !== undefined) return edit(text, index, [{ op: "set", path, value }]);

  const resource = inspect(text, "").results[index]?.value;
  if (valueAt(resource, path) === undefined) return text;
  let result = edit(text, index, [{ op: "remove", path }]);
  for (let length = path.length - 1; length > keep; length--) {
    const parent = path.slice(0, length);
    if (Object.keys(valueAt(resource, parent) ?? {}).length > 1) break;
    const pruned = edit(text, index, [{ op: "remove", path: parent }]);
    // An empty parent is a smaller blemish than a lost comment.
    if (pruned.split("#").length < result.split("#").length) break;
    result = pruned;
  }
  return result;
}
