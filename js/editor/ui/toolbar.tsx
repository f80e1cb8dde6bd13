import { useRef, useState } from "preact/hooks";
import { PRESETS } from "../presets";
import type { Session } from "../session";
import { loadWork } from "../work/storage";
import type { Work } from "../work/work";
import { Button, IconButton } from "./button";
import { FileButton } from "./file-button";
import { Icon } from "./icon";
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

function PresetMenu({ session }: { session: Session }) {
  const menu = useRef<HTMLDivElement>(null);
  const [previous, setPrevious] = useState<Work>();
  const item = (name: string, summary: string, run: () => void) => (
    <button type="button" key={name} popovertarget="presets" popovertargetaction="hide" onClick={run}>
      <b>{name}</b> <span>{summary}</span>
    </button>
  );
  const open = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    Object.assign(menu.current?.style ?? {}, { left: `${left}px`, top: `${bottom + 6}px` });
    setPrevious(loadWork("previous"));
  };
  return (
    <>
      <button type="button" class="button" popovertarget="presets" onClick={open}>
        Presets <Icon name="chevron" />
      </button>
      <div class="menu" id="presets" popover="auto" ref={menu}>
        {PRESETS.map((preset) => item(preset.name, preset.summary, () => session.usePreset(preset)))}
        {previous &&
          item("Previous work", "What a link, a file or a preset replaced", () =>
            session.replace(previous, "Restored your previous work."),
          )}
      </div>
    </>
  );
}
