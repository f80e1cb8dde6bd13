import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Fix } from "../core";
import { type Path, pathKey } from "../json";
import { rangeOf, type Schema } from "../schema";
import { FindingNote } from "../ui/finding";
import { Prose } from "../ui/prose";
import { useForm } from "./model";

export interface FieldProps {
  path: Path;
  schema: Schema;
  label: string;
  /** How many steps of the path stay when the field is cleared. */
  keep: number;
  required?: boolean;
  /** Shown after the control, such as a list item's button to remove it. */
  action?: ComponentChildren;
}

/** What ties a control to its label, help and findings. */
export function useControl(id: string, path: Path) {
  const findings = useForm().findingsAt(pathKey(path));
  return {
    id,
    "aria-describedby": `${id}-help ${id}-findings`,
    "aria-invalid": findings.some((finding) => finding.severity === "error"),
  };
}

interface RowProps extends FieldProps {
  id: string;
  /** A heading's label names a group of fields rather than the control beside it. */
  heading?: boolean;
  look?: string;
  children?: ComponentChildren;
}

export function Row({ id, path, schema, label, required, action, heading, look = "", children }: RowProps) {
  const range = rangeOf(schema);
  const Label = heading ? "span" : "label";
  return (
    <div class={`row ${look}`} data-place={pathKey(path)}>
      <div class="row-text">
        <Label class="label" id={`${id}-label`} for={heading ? undefined : id}>
          {label}
        </Label>
        {required && <span class="required">required</span>}
        <p class="help" id={`${id}-help`}>
          <Prose text={schema.description ?? ""} /> {range && <span class="range">{range}.</span>}
        </p>
      </div>
      <div class="row-control">
        {children}
        {action}
      </div>
      <Notes id={`${id}-findings`} place={pathKey(path)} />
    </div>
  );
}

export function Notes({ id, place, withPath }: { id?: string; place: string; withPath?: boolean }) {
  const form = useForm();
  const notes = useRef<HTMLDivElement>(null);
  const fix = (chosen: Fix) => {
    // The button that was pressed is about to disappear, and the focus with it.
    notes.current
      ?.closest(".row, .group, section")
      ?.querySelector<HTMLElement>("h2, input, textarea, select, button")
      ?.focus();
    form.actions.applyFix(chosen);
  };
  return (
    <div class="notes" id={id} ref={notes}>
      {form.findingsAt(place).map((finding) => (
        <FindingNote
          key={finding.message}
          finding={finding}
          text={withPath || pathKey(finding.segments) !== place ? finding.message : finding.detail}
          onFix={fix}
        />
      ))}
    </div>
  );
}
