import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Resource, schemas } from "../core";
import { type Path, pathKey } from "../json";
import { Count } from "../ui/finding";
import { Field } from "./field";
import { labelOf } from "./labels";
import { layoutOf, type Section } from "./layout";
import { type FormActions, FormContext, FormModel } from "./model";
import { Notes } from "./row";

interface Props {
  resource: Resource;
  actions: FormActions;
  /** The YAML can't be read, so the form shows the last text that could. */
  stale: boolean;
  /** The field to bring into view, because the YAML's cursor is on it. */
  followed?: Path;
}

export function Form({ resource, actions, stale, followed }: Props) {
  const sections = useMemo(() => layoutOf(resource.kind, schemas()[resource.kind] ?? {}), [resource.kind]);
  const model = new FormModel(resource, sections, actions);
  const scroller = useRef<HTMLDivElement>(null);
  const rail = useRef<HTMLElement>(null);
  const [current, setCurrent] = useState(0);
  const find = (place: string) => scroller.current?.querySelector<HTMLElement>(`[data-place=${CSS.escape(place)}]`);

  // Only a move of the cursor may scroll the form.
  useEffect(() => {
    if (!followed) return;
    const { field = [] } = model.place(followed);
    // A field in a group that is switched off is not on the page, but the group is.
    const row = field.map((_, cut) => find(pathKey(field.slice(0, field.length - cut)))).find(Boolean);
    row?.scrollIntoView({ block: "nearest" });
    row?.setAttribute("data-followed", "");
    return () => row?.removeAttribute("data-followed");
  }, [followed]);

  // On a narrow screen the rail is a strip that scrolls sideways.
  useEffect(() => {
    const button = rail.current?.querySelectorAll("button")[current];
    rail.current?.scrollTo({ left: (button?.offsetLeft ?? 0) - 48 });
  }, [current]);

  const jump = (section: Section) => {
    const element = find(section.title);
    element?.scrollIntoView({ block: "start" });
    element?.querySelector("h2")?.focus({ preventScroll: true });
  };
  const trackScroll = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const line = currentTarget.getBoundingClientRect().top + 80;
    const passed = [...currentTarget.querySelectorAll("section")].filter((at) => at.getBoundingClientRect().top < line);
    setCurrent(Math.max(passed.length - 1, 0));
  };

  return (
    <FormContext.Provider value={model}>
      <div class="form">
        <nav class="rail" aria-label="Form sections" ref={rail}>
          {sections.map((section, index) => (
            <button type="button" key={section.title} aria-current={index === current} onClick={() => jump(section)}>
              {section.title}
              <Count findings={model.findingsIn(section)} />
            </button>
          ))}
        </nav>
        <div class="fields" ref={scroller} onScroll={trackScroll} tabIndex={stale ? 0 : undefined}>
          <fieldset disabled={stale}>
            {sections.map(({ title, entries }) => (
              <section key={title} data-place={title}>
                <h2 tabIndex={-1}>{title}</h2>
                <Notes place={title} withPath />
                {entries.map(({ path, schema, label, required }) => (
                  <Field
                    key={pathKey(path)}
                    path={path}
                    schema={schema}
                    label={label ?? labelOf(String(path.at(-1)))}
                    keep={1}
                    required={required}
                  />
                ))}
              </section>
            ))}
          </fieldset>
        </div>
      </div>
    </FormContext.Provider>
  );
}
