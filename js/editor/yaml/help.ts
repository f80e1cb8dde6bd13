import { hoverTooltip } from "@codemirror/view";
import { show } from "../json";
import { choicesOf, describedAt, rangeOf, type Schema, typeName } from "../schema";
import { splitCode } from "../ui/prose";
import { spotAt } from "./cursor";

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** What the schema says of a field. */
export function explain(name: string, schema: Schema): HTMLElement {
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

export const hoverHelp = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  const spot = word && spotAt(state.doc.toString(), word.to);
  const schema = spot && describedAt(spot.root, spot.path);
  if (!schema) return null;
  const name = spot.path.findLast((step) => typeof step === "string") ?? "";
  return { pos: word.from, end: word.to, create: () => ({ dom: explain(name, schema) }) };
});
