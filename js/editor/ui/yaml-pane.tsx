import { useMemo } from "preact/hooks";
import { preview } from "../core";
import type { Session } from "../session";
import { copy, download } from "../work/files";
import { Mount } from "../yaml/mount";
import { Viewer } from "../yaml/viewer";
import { IconButton } from "./button";
import { Empty } from "./empty";
import { Tabs } from "./tabs";

export const MANIFEST_TAB = "Manifest";

interface Props {
  session: Session;
  tab: string;
  onTab(tab: string): void;
}

export function YamlPane({ session, tab: wanted, onTab }: Props) {
  const { buffer, resource } = session;
  const outputs = useOutputs(session);
  const tab = outputs.has(wanted) ? wanted : MANIFEST_TAB;
  const text = tab === MANIFEST_TAB ? buffer.file : outputs.get(tab);
  const name = [resource?.name || "memcached", tab !== MANIFEST_TAB && tab.toLowerCase()].filter(Boolean).join("-");
  const copyText = async () => {
    const copied = await copy(text ?? "");
    const refused = "The browser refused the clipboard. Select the text and copy it instead.";
    session.tell({ text: copied ? "Copied." : refused, problem: !copied });
  };
  return (
    <section class="pane yaml-pane" aria-label="YAML">
      <div class="pane-head">
        <Tabs names={[MANIFEST_TAB, ...outputs.keys()]} selected={tab} panel="yaml" onSelect={onTab} />
        <IconButton icon="copy" label="Copy" disabled={!text} onClick={copyText} />
        <IconButton icon="download" label="Download" disabled={!text} onClick={() => download(name, text ?? "")} />
      </div>
      <div id="yaml" role="tabpanel" aria-label={tab}>
        {tab === MANIFEST_TAB ? (
          <Mount host={buffer.host} view={buffer.view} />
        ) : text ? (
          <Viewer label={`${tab}, read-only`} text={text} />
        ) : (
          <Empty title={`No ${tab} yet`}>
            <p>An error in the manifest keeps it from being built.</p>
          </Empty>
        )}
      </div>
    </section>
  );
}

/** What the resource becomes, by tab. The tabs stay while a keystroke leaves the YAML broken. */
function useOutputs({ buffer, resource, selected, settings, stale }: Session): Map<string, string | null> {
  // `resource` is replaced whenever the others change.
  return useMemo(() => {
    if (!resource || stale) return new Map();
    const { defaulted, children } = preview(buffer.text, selected, settings);
    // The two that always exist come first, so that their tabs stay where they are.
    const isOptional = ({ kind }: { kind: string }) => Number(kind !== "Deployment" && kind !== "Service");
    children.sort((a, b) => isOptional(a) - isOptional(b) || a.kind.localeCompare(b.kind));
    return new Map([["Defaulted", defaulted], ...children.map(({ kind, yaml }) => [kind, yaml] as const)]);
  }, [resource]);
}
