import { useState } from "preact/hooks";
import type { Session } from "../session";
import { Button, IconButton } from "./button";
import { FileButton } from "./file-button";
import { PresetMenu } from "./preset-menu";
import { SettingsDialog } from "./settings";
import { ThemeButton } from "./theme";

export function Toolbar({ session, onSkip }: { session: Session; onSkip(): void }) {
  const { buffer } = session;
  const [settingsOpen, setSettingsOpen] = useState(false);
  return (
    <header class="toolbar">
      <Button look="skip" onClick={onSkip}>
        Skip to the YAML
      </Button>
      <h1>
        <img src="icon.svg" alt="" width="24" height="24" />
        Memwarden
      </h1>
      <div class="tools">
        <PresetMenu session={session} />
        <FileButton look="quiet collapsing" onFile={(file) => session.openFile(file)}>
          Open
        </FileButton>
        <IconButton icon="undo" label="Undo" aria-disabled={!buffer.canUndo} onClick={buffer.undo} />
        <IconButton icon="redo" label="Redo" aria-disabled={!buffer.canRedo} onClick={buffer.redo} />
        <Button
          look={`quiet policy ${session.settings && "active"}`}
          icon="policy"
          onClick={() => setSettingsOpen(true)}
        >
          {session.settings ? "Custom policy" : "Policy"}
        </Button>
      </div>
      <ThemeButton />
      <Button look="primary" icon="link" onClick={() => session.share()}>
        Share
      </Button>
      {settingsOpen && <SettingsDialog session={session} onClose={() => setSettingsOpen(false)} />}
    </header>
  );
}
