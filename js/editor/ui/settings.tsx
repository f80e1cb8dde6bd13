import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, settingsError } from "../core";
import type { Session } from "../session";
import { readFile } from "../work/files";
import { Button } from "./button";
import { FileButton } from "./file-button";

const EXAMPLE = `# For example:
guardrails:
  requireTls: true
  maxReplicas: 8`;

export function SettingsDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState(session.settings);
  const [error, setError] = useState<string>();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const change = (changed: string) => {
    setText(changed);
    setError(undefined);
  };
  const apply = (settings: string) => {
    const problem = settings && (session.loaded ? settingsError(settings) : "Settings need the WebAssembly module.");
    setError(problem);
    if (problem) return;
    session.setSettings(settings);
    dialog.current?.close();
  };
  const open = (file: File) => readFile(file).then(change, (cause) => setError(messageOf(cause)));
  return (
    <dialog ref={dialog} aria-labelledby="settings-title" onClose={onClose}>
      <h2 id="settings-title">Policy settings</h2>
      <p id="settings-help">
        Get the verdict that your cluster would give. Paste your administrator's settings, or the whole{" "}
        <code>ClusterAdmissionPolicy</code> that holds them.
      </p>
      <textarea
        aria-label="Settings"
        aria-describedby="settings-help settings-error"
        aria-invalid={Boolean(error)}
        rows={11}
        spellcheck={false}
        placeholder={EXAMPLE}
        value={text}
        onInput={({ currentTarget }) => change(currentTarget.value)}
      />
      <p id="settings-error" role="alert">
        {error}
      </p>
      <div class="dialog-actions">
        <FileButton onFile={open}>Open a file</FileButton>
        {session.settings && <Button onClick={() => apply("")}>Use the defaults</Button>}
        <Button look="quiet push" onClick={() => dialog.current?.close()}>
          Cancel
        </Button>
        <Button look="primary" onClick={() => apply(text.trim() && text)}>
          Apply
        </Button>
      </div>
    </dialog>
  );
}
