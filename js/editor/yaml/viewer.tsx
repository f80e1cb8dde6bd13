import { standardKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { difference } from "./difference";
import { createHost, Mount } from "./mount";
import { theme } from "./theme";

/** Read-only YAML that keeps its scroll position while its text follows the resource. */
export function Viewer({ label, text }: { label: string; text: string }) {
  const { host, view } = useMemo(() => {
    const { host, root } = createHost();
    const extensions = [
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0", inputmode: "none" }),
      keymap.of([...standardKeymap, ...searchKeymap]),
      lineNumbers(),
      yaml(),
      theme,
    ];
    return { host, view: new EditorView({ parent: root, root, extensions }) };
  }, [label]);
  useLayoutEffect(() => () => view.destroy(), [view]);
  useLayoutEffect(() => view.dispatch({ changes: difference(view.state.doc.toString(), text) }), [view, text]);
  return <Mount host={host} view={view} />;
}
