import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Finding, Fix, Resource } from "../core";
import { isObject, type Json, type Path, pathKey, startsWith, valueAt } from "../json";
import { childOf, type Schema } from "../schema";
import type { Entry, Section } from "./layout";

/** What the form asks of the rest of the editor. */
export interface FormActions {
  /** Sets a field, or removes it along with the parents it leaves empty, up to a path of `keep` steps. */
  assign(path: Path, value: Json | undefined, keep: number): void;
  /** As `assign`, for a keystroke: a run of them in one field counts as one edit. */
  type(path: Path, value: Json | undefined, keep: number): void;
  applyFix(fix: Fix): void;
  /** A field has the focus. */
  visit(path: Path): void;
}

/** One resource as the form shows it: which field holds which value, and which findings go beside it. */
export class FormModel {
  private readonly placed: { entry: Entry; section: Section }[];
  private readonly findings = new Map<string, Finding[]>();

  constructor(
    readonly resource: Resource,
    readonly sections: Section[],
    readonly actions: FormActions,
  ) {
    this.placed = sections
      .flatMap((section) => section.entries.map((entry) => ({ entry, section })))
      .sort((a, b) => b.entry.path.length - a.entry.path.length);
    for (const finding of resource.findings) {
      const { id } = this.place(finding.segments);
      this.findings.set(id, [...this.findingsAt(id), finding]);
    }
  }

  value(path: Path): Json | undefined {
    return valueAt(this.resource.value, path) ?? undefined;
  }

  /** What the core would fill in here, which can depend on other fields. */
  fallback(path: Path, schema: Schema): Json | undefined {
    return this.value(path) === undefined ? valueAt(this.resource.defaulted, path) : schema.default;
  }

  /** Whether the layout shows this field somewhere other than within its parent. */
  isPlaced(path: Path): boolean {
    return this.placed.some(({ entry }) => entry.path.length === path.length && startsWith(path, entry.path));
  }

  /** Whether the layout shows some of this field's own fields elsewhere. */
  placesWithin(path: Path): boolean {
    return this.placed.some(({ entry }) => entry.path.length > path.length && startsWith(entry.path, path));
  }

  /** The findings of the field or section with this id. */
  findingsAt(id: string): Finding[] {
    return this.findings.get(id) ?? [];
  }

  findingsIn(section: Section): Finding[] {
    return this.resource.findings.filter((finding) => this.place(finding.segments).section === section);
  }

  /** Whether a finding is shown by a field nested in this one, which must then be open. */
  hasFindingsWithin(path: Path): boolean {
    return this.resource.findings.some(({ segments }) => {
      const { field, entry } = this.place(segments);
      return (
        field && entry && entry.path.length <= path.length && field.length > path.length && startsWith(field, path)
      );
    });
  }

  /** The deepest field on the way to `path`, or else the section that is nearest to it. */
  place(path: Path): { id: string; section?: Section; entry?: Entry; field?: Path } {
    const owner = this.placed.find(({ entry }) => startsWith(path, entry.path));
    if (!owner) {
      const section = this.nearestSection(path);
      return { id: section?.title ?? "", section };
    }
    let { path: field, schema } = owner.entry;
    for (const step of path.slice(field.length)) {
      const child = childOf(schema, step);
      if (!child || !(schema.properties || this.holds(field, step))) break;
      [field, schema] = [[...field, step], child];
    }
    return { id: pathKey(field), field, ...owner };
  }

  private holds(parent: Path, step: string | number): boolean {
    const value = this.value(parent);
    return (isObject(value) || Array.isArray(value)) && Object.hasOwn(value, step);
  }

  private nearestSection(path: Path): Section | undefined {
    for (let length = path.length; length > 0; length--) {
      const prefix = path.slice(0, length);
      const section = this.sections.find(({ entries }) => entries.some((entry) => startsWith(entry.path, prefix)));
      if (section) return section;
    }
    return this.sections[0];
  }
}

export const FormContext = createContext<FormModel | undefined>(undefined);

export function useForm(): FormModel {
  const model = useContext(FormContext);
  if (!model) throw new Error("a field is outside the form");
  return model;
}
