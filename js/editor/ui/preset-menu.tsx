import { useRef, useState } from "preact/hooks";
import { PRESETS } from "../presets";
import type { Session } from "../session";
import type { Previous } from "../work/storage";
import { Icon } from "./icon";

export function PresetMenu({ session }: { session: Session }) {
  const menu = useRef<HTMLDivElement>(null);
  const [previous, setPrevious] = useState<Previous[]>([]);
  const item = (name: string, summary: string, run: () => void) => (
    <button type="button" popovertarget="presets" popovertargetaction="hide" onClick={run}>
      <b>{name}</b> <span>{summary}</span>
    </button>
  );
  const open = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    Object.assign(menu.current?.style ?? {}, { left: `${left}px`, top: `${bottom + 6}px` });
    setPrevious(session.previous);
  };
  return (
    <>
      <button type="button" class="button" popovertarget="presets" onClick={open}>
        Presets <Icon name="chevron" />
      </button>
      <div class="menu" id="presets" popover="auto" ref={menu}>
        {PRESETS.map((preset) => item(preset.name, preset.summary, () => session.usePreset(preset)))}
        {previous.length > 0 && (
          <fieldset>
            <legend>Previous work</legend>
            {previous.map((work) => item(nameOf(work), summaryOf(work), () => session.restore(work)))}
          </fieldset>
        )}
      </div>
    </>
  );
}

/** A guess will do for a label, and it needs neither readable YAML nor the core. */
function nameOf({ text }: Previous): string {
  return /\bname"?: *["']?([\w.-]{1,63})/.exec(text)?.[1] ?? "Unnamed";
}

function summaryOf({ time, settings }: Previous): string {
  const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return settings ? `${when} · custom policy` : when;
}
