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

const MOST_ROWS = 8;

function TextInput({ id, path, schema, keep, required }: ControlProps) {
  const form = useForm();
  const value = form.value(path);
  // Clearing an item or a map's value must not take its row away from under the cursor.
  const blank = keep >= path.length ? "" : undefined;
  const read = (text: string) => parse(text, schema) ?? blank;
  // `007` is stored as 7, but must stay as typed, and in the same control, until the person is done.
  const [draft, setDraft] = useState<{ text: string; multiline: boolean }>();
  const text = draft && read(draft.text) === value ? draft.text : show(value);
  // An `input` would drop the line breaks.
  const multiline = draft?.multiline || /[\r\n]/.test(text);
  const control = {
    ...useControl(id, path),
    autocomplete: "off",
    autocapitalize: "off" as const,
    spellcheck: false,
    "aria-required": required,
    placeholder: show(form.fallback(path, schema)),
    value: text,
    onFocus: () => form.actions.visit(path),
    onBlur: () => setDraft(undefined),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => {
      setDraft({ text: currentTarget.value, multiline });
      form.actions.type(path, read(currentTarget.value), keep);
    },
  };
  if (multiline) return <textarea {...control} rows={Math.min(text.split("\n").length, MOST_ROWS)} />;
  return <input {...control} type="text" inputMode={schema.type === "integer" ? "numeric" : undefined} />;
}

/** What isn't an integer is stored as text even in an integer field: the core then says what is wrong. */
function parse(typed: string, schema: Schema): Json | undefined {
  if (schema.type === "string") return typed || undefined;
  // Around a number, a quantity or a percentage, a space can only be a slip.
  const text = typed.trim();
  return /^-?\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : text || undefined;
}
