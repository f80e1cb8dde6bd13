import type { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * An element for a CodeMirror view to live in. In a document CodeMirror adds a `<style>`, which
 * the Content-Security-Policy refuses; in a shadow root it uses a constructed style sheet.
 */
export function createHost(): { host: HTMLElement; root: ShadowRoot } {
  const host = document.createElement("div");
  host.className = "code-host";
  return { host, root: host.attachShadow({ mode: "open" }) };
}

/** Shows a view that outlives the component. */
export function Mount({ host, view }: { host: HTMLElement; view: EditorView }) {
  const slot = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    slot.current?.replaceChildren(host);
    view.requestMeasure();
  }, [host, view]);
  return <div class="code" ref={slot} />;
}
