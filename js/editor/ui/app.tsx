import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Range } from "../core";
import type { Session } from "../session";
import { Count } from "./finding";
import { FormPane } from "./form-pane";
import { Icon } from "./icon";
import { NoticeBar } from "./notice";
import { Toolbar } from "./toolbar";
import { Verdict } from "./verdict";
import { MANIFEST_TAB, YamlPane } from "./yaml-pane";

/** A phone shows one of these at a time. */
const VIEWS = [
  { name: "Form", icon: "form" },
  { name: "YAML", icon: "code" },
  { name: "Findings", icon: "ok" },
] as const;

export function App({ session }: { session: Session }) {
  const [, redraw] = useState({});
  const [view, setView] = useState<(typeof VIEWS)[number]["name"]>("Form");
  const [tab, setTab] = useState(MANIFEST_TAB);
  const [revealed, setRevealed] = useState<Range>();
  const dragging = useFileDrop(session);
  useUndoKeys(session);
  useLayoutEffect(() => {
    session.onUpdate = () => redraw({});
  }, [session]);
  // After drawing, because a hidden pane can't take the focus.
  useLayoutEffect(() => revealed && session.buffer.select(revealed), [session, revealed]);

  const reveal = (range: Range) => {
    setView("YAML");
    setTab(MANIFEST_TAB);
    setRevealed({ ...range });
  };
  const findings = session.inspection?.results.flatMap((result) => result.findings) ?? [];
  return (
    <>
      <Toolbar session={session} onSkip={() => reveal({ line: 1, column: 1, endLine: 1, endColumn: 1 })} />
      <main data-view={view}>
        <FormPane session={session} onReveal={reveal} />
        <YamlPane session={session} tab={tab} onTab={setTab} />
        <Verdict session={session} onReveal={reveal} />
        <NoticeBar session={session} />
        {dragging && <div class="drop">Drop the file to open it</div>}
      </main>
      <nav class="views" aria-label="Views">
        {VIEWS.map(({ name, icon }) => (
          <button type="button" key={name} aria-current={name === view} onClick={() => setView(name)}>
            {name === "Findings" && findings.length > 0 ? <Count findings={findings} /> : <Icon name={icon} />}
            {name}
          </button>
        ))}
      </nav>
    </>
  );
}

/** Opens a file that is dropped anywhere on the page. Returns whether one is being dragged over it. */
function useFileDrop(session: Session): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (document.querySelector("dialog[open]")) return;
      setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      const file = event.dataTransfer.files[0];
      if (event.type === "drop" && file) void session.openFile(file);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, handle, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [session]);
  return dragging;
}

/** Makes the undo keys reach the manifest's history from the form, too. */
function useUndoKeys({ buffer }: Session): void {
  useEffect(() => {
    const handle = (event: KeyboardEvent) => {
      const key = event.key?.toLowerCase();
      const hasOwnHistory = (event.target as Element).closest("dialog, .code-host, .new-key");
      if (!(event.ctrlKey || event.metaKey) || event.altKey || hasOwnHistory || (key !== "z" && key !== "y")) return;
      event.preventDefault();
      if (key === "y" || event.shiftKey) buffer.redo();
      else buffer.undo();
    };
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  }, [buffer]);
}
