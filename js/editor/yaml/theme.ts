import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const highlight = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.comment, color: "var(--muted)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword, tags.meta], color: "var(--code-meta)" },
  { tag: [tags.punctuation, tags.separator], color: "var(--muted)" },
]);

// CodeMirror draws these marks with data: images, which the Content-Security-Policy refuses.
const marks = (severity: "error" | "warning") => ({
  [`.cm-lintRange-${severity}`]: {
    backgroundImage: "none",
    textDecoration: `underline wavy var(--${severity}) 1.25px`,
    textDecorationSkipInk: "none",
    textUnderlineOffset: "3px",
  },
  [`.cm-lint-marker-${severity}`]: { content: "normal", background: `var(--${severity})` },
  [`.cm-diagnostic-${severity}`]: { borderLeft: `3px solid var(--${severity})` },
});

const button = {
  background: "var(--surface)",
  border: "1px solid var(--line-strong)",
  borderRadius: "6px",
  color: "var(--text)",
  font: "500 12px var(--sans)",
  padding: "4px 8px",
};

// Colors are the page's custom properties, so one theme serves for light and dark.
const chrome = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 12px 0 4px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { background: "var(--code)", border: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "42px" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  ".cm-line.cm-followed": { background: "var(--accent-wash)", boxShadow: "inset 2px 0 var(--accent)" },
  ".cm-gutter-lint": { width: "18px" },
  ".cm-lint-marker": { width: "7px", height: "7px", margin: "5px 0 0 3px", borderRadius: "50%" },
  ...marks("error"),
  ...marks("warning"),

  ".cm-tooltip": {
    background: "var(--surface)",
    border: "1px solid var(--line-strong)",
    borderRadius: "8px",
    boxShadow: "var(--shadow)",
    font: "13px/1.5 var(--sans)",
    maxWidth: "min(440px, 92vw)",
  },
  ".cm-tooltip-hover, .cm-tooltip-lint": { overflow: "hidden auto" },
  ".cm-tooltip-section:not(:first-child)": { borderTop: "1px solid var(--line)" },
  ".cm-diagnostic": { margin: "0", padding: "8px 12px", overflowWrap: "anywhere" },
  ".cm-diagnosticText": { display: "block" },
  ".cm-diagnosticAction": { ...button, margin: "6px 6px 0 0" },
  ".cm-diagnosticSource": { font: "11px var(--mono)", color: "var(--muted)", marginTop: "6px", opacity: "1" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxHeight: "16em", padding: "4px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { borderRadius: "5px", padding: "4px 8px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-wash)", color: "var(--text)" },
  ".cm-completionMatchedText": { color: "var(--accent)", fontWeight: "700", textDecoration: "none" },
  ".cm-completionDetail": { color: "var(--muted)", font: "12px var(--sans)", marginLeft: "12px" },
  ".cm-tooltip.cm-completionInfo": { padding: "0" },
  ".cm-help": { padding: "8px 12px" },
  ".cm-help p": { margin: "4px 0 0" },
  ".cm-help code": { font: "12px var(--mono)" },
  ".cm-help strong": { color: "var(--code-key)", font: "600 13px var(--mono)", marginRight: "8px" },
  ".cm-help small": { color: "var(--muted)", fontSize: "12px" },

  ".cm-panels": { background: "var(--surface)", color: "var(--text)", font: "13px var(--sans)" },
  ".cm-panels-bottom": { borderTop: "1px solid var(--line)" },
  ".cm-panel.cm-search [name=close]": { color: "var(--text)" },
  ".cm-button, .cm-textfield": button,
  ".cm-searchMatch": { background: "var(--warning-wash)", outline: "1px solid var(--warning)" },
});

export const theme = [chrome, syntaxHighlighting(highlight)];
