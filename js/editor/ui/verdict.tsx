import { useRef } from "preact/hooks";
import type { Range } from "../core";
import type { Session } from "../session";
import { Button } from "./button";
import { FindingNote, plural, tally } from "./finding";
import { titleOf } from "./form-pane";
import { Icon } from "./icon";

/** Beyond this many, drawing the list would slow typing down. */
const MOST_LISTED = 200;

export function Verdict({ session, onReveal }: { session: Session; onReveal(range: Range): void }) {
  const heading = useRef<HTMLHeadingElement>(null);
  const { results = [], skipped = 0 } = session.inspection ?? {};
  const listed = results.flatMap((result, index) => result.findings.map((finding) => ({ finding, result, index })));
  listed.sort((a, b) => Number(b.finding.severity === "error") - Number(a.finding.severity === "error"));
  const findings = listed.map(({ finding }) => finding);
  const allowed = results.every((result) => result.allowed);
  const look = allowed ? (findings.length > 0 ? "warning" : "ok") : "error";
  const details = [
    tally(findings) || "No findings",
    session.settings ? "custom policy" : "",
    skipped > 0 ? `${plural(skipped, "other document")} left alone` : "",
  ];
  // The button that was pressed is about to disappear, and the focus with it.
  const keepFocus = () => heading.current?.focus();
  return (
    <section class="pane verdict" aria-label="Findings">
      <div class="pane-head">
        <h2 ref={heading} tabIndex={-1} aria-live="polite" aria-atomic="true">
          {results.length > 0 ? (
            <>
              <span class={`badge ${look}`}>
                <Icon name={look} />
                {allowed ? "Admitted" : "Refused"}
              </span>{" "}
              {details.filter(Boolean).join(" · ")}
            </>
          ) : session.inspection ? (
            "Nothing to check"
          ) : (
            "Not checked"
          )}
        </h2>
        {findings.some((finding) => finding.fixes.some((fix) => fix.safe)) && (
          <Button
            look="small"
            icon="fix"
            onClick={() => {
              session.fixAll();
              keepFocus();
            }}
          >
            Apply safe fixes
          </Button>
        )}
      </div>
      <ul class="findings">
        {listed.slice(0, MOST_LISTED).map(({ finding, result, index }) => (
          <li key={`${index} ${finding.line} ${finding.message}`}>
            <FindingNote
              finding={finding}
              text={finding.message}
              onFix={(fix) => {
                session.applyFix(index, fix);
                keepFocus();
              }}
            >
              <button type="button" class="link" onClick={() => onReveal(finding)}>
                {results.length > 1 && result.name ? `${titleOf(result)}, line` : "Line"} {finding.line}
              </button>
              <code class="rule">{finding.rule}</code>
            </FindingNote>
          </li>
        ))}
        {listed.length > MOST_LISTED && <li>{listed.length - MOST_LISTED} more are marked in the YAML.</li>}
      </ul>
    </section>
  );
}
