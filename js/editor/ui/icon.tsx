const circle = "M14.25 8a6.25 6.25 0 1 1-12.5 0 6.25 6.25 0 0 1 12.5 0";

const SHAPES = {
  add: "M8 3.5v9M3.5 8h9",
  chevron: "m4.5 6.5 3.5 3.5 3.5-3.5",
  close: "m4 4 8 8m0-8-8 8",
  code: "m5.5 4.5-3.5 3.5 3.5 3.5m5-7L14 8l-3.5 3.5",
  copy: "M5.5 5.5h8v8h-8zm-3 5v-8h8",
  download: "M8 2.5v8m-3-3 3 3 3-3M2.5 11v2.5h11V11",
  error: `${circle}M6 6l4 4m0-4-4 4`,
  fix: "M9 1.75 3.5 9h4L7 14.25 12.5 7h-4z",
  form: "M2.5 3h11v3.5h-11zm0 6.5h11V13h-11z",
  link: "m6.5 9.5 3-3M7 4.5l1-1a3.18 3.18 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.18 3.18 0 0 1 3.5 8l1-1",
  moon: "M13.5 9.5a5.75 5.75 0 0 1-7-7 5.75 5.75 0 1 0 7 7",
  ok: `${circle}M5.5 8.25l1.75 1.75 3.25-3.75`,
  open: "M2 12.5v-9h4L7.5 5H14v7.5z",
  policy: "M8 1.75 13.25 3.5V8c0 3-2.25 5.25-5.25 6.25C5 13.25 2.75 11 2.75 8V3.5z",
  redo: "m10.5 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h2",
  sun: "M10.75 8a2.75 2.75 0 1 1-5.5 0 2.75 2.75 0 0 1 5.5 0M8 1.5v1m0 11v1M1.5 8h1m11 0h1M3.4 3.4l.7.7m7.8 7.8.7.7m0-9.2-.7.7m-7.8 7.8-.7.7",
  undo: "m5.5 3-3 3 3 3m-3-3H10a3.5 3.5 0 0 1 0 7H8",
  warning: "M8 2l6.5 11.5h-13zm0 4.75V9.5m0 2v.01",
};

export type IconName = keyof typeof SHAPES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[name]} />
    </svg>
  );
}
