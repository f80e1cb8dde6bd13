import type { Outcome, Range } from "../core";
import { Form } from "../form/form";
import { PRESETS } from "../presets";
import type { Session } from "../session";
import { BudgetPicture } from "./budget";
import { Button } from "./button";
import { Empty } from "./empty";
import { Guard } from "./guard";
import { Icon } from "./icon";

export function titleOf({ kind, name, line }: Outcome): string {
  return kind && name ? `${kind} ${name}` : `${kind ?? "Document"} at line ${line}`;
}

export function FormPane({ session, onReveal }: { session: Session; onReveal(range: Range): void }) {
  const { inspection, resource, selected, stale } = session;
  const results = inspection?.results ?? [];
  const obstacle = (stale || !resource) && results[selected]?.findings[0];
  return (
    <section class="pane form-pane" aria-label="Form">
      {results.length > 1 && (
        <label class="picker">
          Resource
          <select value={selected} onChange={({ currentTarget }) => session.select(currentTarget.selectedIndex)}>
            {results.map((result, index) => (
              <option key={result.line} value={index}>
                {titleOf(result)}
              </option>
            ))}
          </select>
        </label>
      )}
      {obstacle && (
        <div class="banner">
          <Icon name="error" />
          <p>The form is paused until the YAML is corrected at line {obstacle.line}.</p>
          <Button look="small" onClick={() => onReveal(obstacle)}>
            Show me
          </Button>
        </div>
      )}
      {resource ? (
        <Guard>
          <Form
            key={resource.kind}
            resource={resource}
            actions={session.form}
            stale={stale}
            followed={session.followed}
          />
        </Guard>
      ) : obstacle ? (
        <Empty title="This document can't be read">
          <p>{obstacle.message}</p>
        </Empty>
      ) : (
        <NoResource session={session} />
      )}
      {resource?.budget && <BudgetPicture budget={resource.budget} findings={resource.findings} />}
    </section>
  );
}

function NoResource({ session }: { session: Session }) {
  if (session.failure) {
    return (
      <Empty title="The checker is not running">
        <p role="alert">{session.failure}</p>
        <p>Your text is safe. You can still edit, copy and download it.</p>
        {!session.loaded && <Button onClick={() => session.start()}>Try again</Button>}
      </Empty>
    );
  }
  if (!session.loaded) return <Empty title="Loading…" />;
  return (
    <Empty title="No Memcached resource yet">
      <p>Paste a manifest, drop a file, or start from a preset.</p>
      <div class="starters">
        {PRESETS.map((preset) => (
          <Button key={preset.name} onClick={() => session.usePreset(preset)}>
            {preset.name}
          </Button>
        ))}
      </div>
    </Empty>
  );
}
