// The form's fields, one kind for each shape of schema. They nest, so they share a module.

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { isObject, type Json, type Path, pathKey } from "../json";
import { childOf, choicesOf, fieldsOf, type Schema, shapeOf } from "../schema";
import { Button, IconButton } from "../ui/button";
import { labelOf } from "./labels";
import { useForm } from "./model";
import { type FieldProps, Notes, Row } from "./row";
import { ScalarField, Switch } from "./scalar";

export function Field(props: FieldProps) {
  const { properties = {} } = props.schema;
  switch (shapeOf(props.schema)) {
    case "scalar":
      return <ScalarField {...props} />;
    case "list":
      return <ListField {...props} />;
    case "map":
      return <MapField {...props} />;
    case "object":
      if (properties.enabled) return <FeatureField {...props} />;
      if (properties.name && Object.keys(properties).length === 1) return <ReferenceField {...props} />;
      return <ObjectField {...props} />;
  }
}

interface GroupProps {
  id: string;
  head: ComponentChildren;
  children?: ComponentChildren;
}

function Group({ id, head, children }: GroupProps) {
  return (
    <fieldset class="group" id={`${id}-group`} aria-labelledby={`${id}-label`}>
      {head}
      {children && <div class="group-body">{children}</div>}
    </fieldset>
  );
}

function Members({ path, schema, keep }: FieldProps) {
  const form = useForm();
  return fieldsOf(schema)
    .filter(([key]) => key !== "enabled" && !form.isPlaced([...path, key]))
    .map(([key, child]) => (
      <Field
        key={key}
        path={[...path, key]}
        schema={child}
        label={labelOf(key)}
        keep={keep}
        required={schema.required?.includes(key)}
      />
    ));
}

/** An object with an `enabled` switch. Switching it off keeps its settings in the YAML. */
function FeatureField(props: FieldProps) {
  const { path, schema } = props;
  const form = useForm();
  const id = useId();
  const enabled = [...path, "enabled"];
  const open = form.value(enabled) === true || form.hasFindingsWithin(path);
  return (
    <Group
      id={id}
      head={
        <Row {...props} id={id} look="inline">
          <Switch {...props} id={id} path={enabled} schema={childOf(schema, "enabled") ?? {}} />
        </Row>
      }
    >
      {open && (
        <>
          <Notes place={pathKey(enabled)} />
          <Members {...props} />
        </>
      )}
    </Group>
  );
}

/** An object that holds only a name reads better as one field. */
function ReferenceField(props: FieldProps) {
  const { path, schema } = props;
  const name = { ...childOf(schema, "name"), description: schema.description };
  return (
    <>
      <ScalarField {...props} path={[...path, "name"]} schema={name} />
      <Notes place={pathKey(path)} />
    </>
  );
}

/** An empty object can mean something, such as a selector of every pod, so it is added and removed by hand. */
function ObjectField(props: FieldProps) {
  const { path, label, keep, required, action } = props;
  const form = useForm();
  const id = useId();
  const [unfolded, setUnfolded] = useState(false);
  // Some of its fields are shown elsewhere, so removing it here would take more than meets the eye.
  const shared = form.placesWithin(path);
  const present = shared ? unfolded : form.value(path) !== undefined;
  const toggle = () => (shared ? setUnfolded(!present) : form.actions.assign(path, present ? undefined : {}, keep));
  const verb = shared ? (present ? "Hide" : "Show") : present ? "Remove" : "Add";
  return (
    <Group
      id={id}
      head={
        <Row {...props} id={id} heading look="inline">
          {!required && !action && (
            <Button look="small" aria-label={`${verb} ${label}`} onClick={toggle}>
              {verb}
            </Button>
          )}
        </Row>
      }
    >
      {(present || required || action || form.hasFindingsWithin(path)) && (
        <Members {...props} keep={shared ? keep : path.length} />
      )}
    </Group>
  );
}

function blankOf(schema: Schema): Json {
  if (shapeOf(schema) !== "scalar") return schema.type === "array" ? [] : {};
  return choicesOf(schema)[0] ?? (schema.type === "integer" ? 0 : "");
}

/** Moves the focus into a group's row that was just added, or to the group's button when a row goes. */
function useRowFocus(id: string) {
  const wanted = useRef<{ row?: Path } | undefined>(undefined);
  useLayoutEffect(() => {
    if (!wanted.current) return;
    const { row } = wanted.current;
    wanted.current = undefined;
    const group = document.getElementById(`${id}-group`);
    const item = row && group?.querySelector(`[data-item=${CSS.escape(pathKey(row))}]`);
    (item?.querySelector<HTMLElement>("input, textarea, select") ?? (item ?? group)?.querySelector("button"))?.focus();
  });
  return (row?: Path) => {
    wanted.current = { row };
  };
}

interface ItemProps {
  parent: FieldProps;
  step: string | number;
  onRemove(): void;
}

function Item({ parent, step, onRemove }: ItemProps) {
  const form = useForm();
  const path = [...parent.path, step];
  const label = typeof step === "number" ? `Item ${step + 1}` : step;
  const remove = () => {
    form.actions.assign(path, undefined, parent.keep);
    onRemove();
  };
  return (
    <div class="item" data-item={pathKey(path)}>
      <Field
        path={path}
        schema={{ ...childOf(parent.schema, step), description: undefined }}
        label={label}
        keep={path.length}
        action={<IconButton icon="close" label={`Remove ${label} from ${parent.label}`} onClick={remove} />}
      />
    </div>
  );
}

function ListField(props: FieldProps) {
  const { path, schema, label, keep } = props;
  const form = useForm();
  const id = useId();
  const focusRow = useRowFocus(id);
  const [value, fallback] = [form.value(path), form.fallback(path, schema)];
  const indices = Array.isArray(value) ? [...value.keys()] : [];
  const defaults = value === undefined && Array.isArray(fallback) && fallback.length > 0 ? fallback : undefined;
  const add = () => {
    const blank = blankOf(schema.items ?? {});
    if (Array.isArray(value)) form.actions.assign([...path, value.length], blank, keep);
    else form.actions.assign(path, defaults ?? [blank], keep);
    focusRow([...path, indices.length]);
  };
  return (
    <Group
      id={id}
      head={
        <Row {...props} id={id} heading look="inline">
          <Button look="small" aria-label={`${defaults ? "Edit defaults of" : "Add to"} ${label}`} onClick={add}>
            {defaults ? "Edit defaults" : "Add"}
          </Button>
        </Row>
      }
    >
      {indices.length > 0 &&
        indices.map((index) => <Item key={index} parent={props} step={index} onRemove={focusRow} />)}
    </Group>
  );
}

function MapField(props: FieldProps) {
  const { path, label, keep } = props;
  const form = useForm();
  const id = useId();
  const focusRow = useRowFocus(id);
  const [naming, setNaming] = useState(false);
  const value = form.value(path);
  const keys = Object.keys(isObject(value) ? value : {}).filter((key) => !form.isPlaced([...path, key]));
  const finish = (key: string) => {
    if (key && form.value([...path, key]) === undefined) form.actions.assign([...path, key], "", keep);
    setNaming(false);
    focusRow(key ? [...path, key] : undefined);
  };
  return (
    <Group
      id={id}
      head={
        <Row {...props} id={id} heading look="inline">
          <Button look="small" aria-label={`Add to ${label}`} onClick={() => setNaming(true)}>
            Add
          </Button>
        </Row>
      }
    >
      {(keys.length > 0 || naming) && (
        <>
          {keys.map((key) => (
            <Item key={key} parent={props} step={key} onRemove={focusRow} />
          ))}
          {naming && <NewKey label={`New key in ${label}`} onDone={finish} />}
        </>
      )}
    </Group>
  );
}

/** Asks for a map's new key. An empty answer cancels. */
function NewKey({ label, onDone }: { label: string; onDone(key: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    onDone(input.current?.value.trim() ?? "");
  };
  return (
    <form class="new-key" onSubmit={submit}>
      <input
        ref={input}
        type="text"
        aria-label={label}
        placeholder="Key"
        autocapitalize="off"
        spellcheck={false}
        onKeyDown={(event) => event.key === "Escape" && onDone("")}
      />
      <Button type="submit">Add key</Button>
      <IconButton icon="close" label="Cancel" onClick={() => onDone("")} />
    </form>
  );
}
