import { useId, useState } from "preact/hooks";
import { type Json, show } from "../json";
import { choicesOf, type Schema } from "../schema";
import { useForm } from "./model";
import { type FieldProps, Row, useControl } from "./row";

export function ScalarField(props: FieldProps) {
  const { schema } = props;
  const id = useId();
  // Where absent and false differ, as in a security context, a switch could not say both.
  const isSwitch = schema.type === "boolean" && schema.default === false;
  const Control = isSwitch ? Switch : choicesOf(schema).length > 0 ? Select : TextInput;
  return (
    <Row {...props} id={id} look={isSwitch ? "inline" : ""}>
      <Control {...props} id={id} />
    </Row>
  );
}

type ControlProps = FieldProps & { id: string };

export function Switch({ id, path, keep }: ControlProps) {
  const form = useForm();
  const on = form.value(path) === true;
  // A section that holds nothing else goes away, since its mere presence can bring defaults.
  const off = Object.keys(form.value(path.slice(0, -1)) ?? {}).length > 1 ? false : undefined;
  return (
    <input
      {...useControl(id, path)}
      type="checkbox"
      role="switch"
      class="switch"
      checked={on}
      aria-checked={on}
      onFocus={() => form.actions.visit(path)}
      onChange={() => form.actions.assign(path, on ? off : true, keep)}
    />
  );
}

function Select({ id, path, schema, keep }: ControlProps) {
  const form = useForm();
  const value = form.value(path);
  const fallback = form.fallback(path, schema);
  const allowed = choicesOf(schema);
  const choices = value === undefined || allowed.includes(value) ? allowed : [...allowed, value];
  return (
    <select
      {...useControl(id, path)}
      class={value === undefined ? "unset" : ""}
      value={value === undefined ? "" : JSON.stringify(value)}
      onFocus={() => form.actions.visit(path)}
      onChange={({ currentTarget: { selectedIndex } }) => form.actions.type(path, choices[selectedIndex - 1], keep)}
    >
      <option value="">{fallback === undefined ? "Not set" : `${show(fallback)} (default)`}</option>
      {choices.map((choice) => (
        <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
          {show(choice) || '""'}
          {allowed.includes(choice) ? "" : " (invalid)"}
        </option>
      ))}
    </select>
  );
}

function TextInput({ id, path, schema, keep, required }: ControlProps) {
  const form = useForm();
  const value = form.value(path);
  // Clearing an item or a map's value must not take its row away from under the cursor.
  const blank = keep >= path.length ? "" : undefined;
  const read = (text: string) => (text === "" ? blank : parse(text, schema));
  // `007` is stored as 7, but must stay as typed until the person is done.
  const [draft, setDraft] = useState<string>();
  return (
    <input
      {...useControl(id, path)}
      type="text"
      inputMode={schema.type === "integer" ? "numeric" : undefined}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      aria-required={required}
      placeholder={show(form.fallback(path, schema))}
      value={draft !== undefined && read(draft) === value ? draft : show(value)}
      onFocus={() => form.actions.visit(path)}
      onBlur={() => setDraft(undefined)}
      onInput={({ currentTarget }) => {
        setDraft(currentTarget.value);
        form.actions.type(path, read(currentTarget.value), keep);
      }}
    />
  );
}

/** What isn't an integer is stored as text even in an integer field: the core then says what is wrong. */
function parse(text: string, schema: Schema): Json {
  const isInteger = schema.type !== "string" && /^-?\d+$/.test(text) && Number.isSafeInteger(Number(text));
  return isInteger ? Number(text) : text;
}
