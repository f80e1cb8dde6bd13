import type { ComponentChildren } from "preact";
import type { Finding, Fix } from "../core";
import { Button } from "./button";
import { Icon } from "./icon";
import { Prose } from "./prose";

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as "1 error, 2 warnings". */
export function tally(findings: Finding[]): string {
  return ["error", "warning"]
    .map((severity) => [findings.filter((finding) => finding.severity === severity).length, severity] as const)
    .filter(([count]) => count > 0)
    .map(([count, severity]) => plural(count, severity))
    .join(", ");
}

export function Count({ findings }: { findings: Finding[] }) {
  if (findings.length === 0) return null;
  const severity = findings.some((finding) => finding.severity === "error") ? "error" : "warning";
  return (
    <span class={`count ${severity}`} role="img" aria-label={tally(findings)}>
      {findings.length}
    </span>
  );
}

interface Props {
  finding: Finding;
  text: ComponentChildren;
  onFix(fix: Fix): void;
  /** Shown beside the fixes. */
  children?: ComponentChildren;
}

export function FindingNote({ finding, text, onFix, children }: Props) {
  return (
    <div class={`note ${finding.severity}`}>
      <Icon name={finding.severity} />
      <div>
        <p class="note-message">
          <span class="visually-hidden">{finding.severity}: </span>
          {text}
        </p>
        <p class="note-help">
          <Prose text={finding.help} />
        </p>
        <div class="note-actions">
          {finding.fixes.map((fix) => (
            <Button key={fix.title} look="small" icon="fix" onClick={() => onFix(fix)}>
              {fix.title}
            </Button>
          ))}
          {children}
        </div>
      </div>
    </div>
  );
}
