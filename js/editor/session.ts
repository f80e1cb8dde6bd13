import * as core from "./core";
import { assign } from "./form/assign";
import type { FormActions } from "./form/model";
import { type Path, pathKey, valueAt } from "./json";
import { FIRST_TEXT, isPreset, type Preset } from "./presets";
import { type Draft, restored } from "./work/draft";
import { copy, readFile } from "./work/files";
import { decodeLink, encodeLink } from "./work/link";
import { type Previous, Store } from "./work/storage";
import { sameWork, type Work } from "./work/work";
import { YamlBuffer } from "./yaml/buffer";
import { spotAt } from "./yaml/cursor";

export interface Notice {
  text: string;
  /** A problem stays until it is dismissed. */
  problem?: boolean;
  action?: { label: string; run(): void };
}

/** The editor's state and everything that can be done to it. The components only draw it. */
export class Session {
  readonly buffer: YamlBuffer;
  /** Whether the browser stored the last change. */
  saved = true;
  /** Whether the core can be called. */
  loaded = false;
  /** Undefined until the core has examined the present text; `failure` then says why, unless it is loading. */
  inspection?: core.Inspection;
  failure?: string;
  /** The index of the result that the form and the tabs show. */
  selected = 0;
  /** The selected resource or, while its YAML is broken, its last readable state. */
  resource?: core.Resource;
  /** The field under the YAML's cursor. */
  followed?: Path;
  notice?: Notice;
  onUpdate = () => {};

  private readonly store = new Store();
  /** The text that a link brought, to tell whether it has been edited since. */
  private linkText?: string;
  /** The work that the address bar's link holds. */
  private linked?: Work;
  /** Keystrokes in a field all edit the text as it was before the first, so emptying it midway loses nothing. */
  private typing?: { field: string; before: string; after: string };

  constructor() {
    const { text, textFromLink, ...policy } = this.store.load() ?? { text: FIRST_TEXT, settings: "" };
    this.buffer = new YamlBuffer(text, policy);
    if (textFromLink) this.linkText = this.buffer.file;
    this.buffer.onChange = () => this.changed();
    this.buffer.onCursor = (position) => this.followCursor(position);
  }

  get settings(): string {
    return this.buffer.policy.settings;
  }

  get work(): Work {
    return { text: this.buffer.file, settings: this.settings };
  }

  private get draft(): Draft {
    const text = this.buffer.file;
    return { text, textFromLink: text === this.linkText, ...this.buffer.policy };
  }

  /** The work that was set aside, less what is here already. */
  get previous(): Previous[] {
    const { draft } = this;
    return this.store.previous().filter((entry) => !sameWork(restored(entry, draft), draft));
  }

  get stale(): boolean {
    return this.resource !== this.inspection?.results[this.selected];
  }

  async start(): Promise<void> {
    try {
      await core.load();
      if (!this.loaded) this.buffer.enableAssistance();
      this.loaded = true;
      this.examine();
    } catch (error) {
      this.failure = `The WebAssembly module did not load: ${core.messageOf(error)}`;
      this.onUpdate();
    }
  }

  tell(notice?: Notice): void {
    this.notice = notice;
    this.onUpdate();
  }

  select(index: number): void {
    this.selected = index;
    const result = this.inspection?.results[index];
    this.resource = core.isResource(result) ? result : undefined;
    this.onUpdate();
  }

  readonly form: FormActions = {
    assign: (path, value, keep) =>
      this.attempt(() => {
        this.buffer.write(assign(this.buffer.text, this.selected, path, value, keep));
        this.form.visit(path);
      }),
    type: (path, value, keep) =>
      this.attempt(() => {
        const field = pathKey([this.selected, ...path]);
        const run = this.typing?.field === field && this.typing.after === this.buffer.text ? this.typing : undefined;
        const before = run?.before ?? this.buffer.text;
        this.typing = { field, before, after: assign(before, this.selected, path, value, keep) };
        this.buffer.write(this.typing.after, run ? "more-typing" : "typing");
        this.form.visit(path);
      }),
    applyFix: (fix) => this.applyFix(this.selected, fix),
    visit: (path) => {
      this.followed = undefined;
      const range = core.locate(this.buffer.text, this.selected, path);
      if (range) this.buffer.follow(range);
      this.onUpdate();
    },
  };

  applyFix(index: number, fix: core.Fix): void {
    this.attempt(() => this.rewrite(core.edit(this.buffer.text, index, fix.edits), `Applied: ${fix.title}`));
  }

  fixAll(): void {
    this.attempt(() => this.rewrite(core.fixAll(this.buffer.text, this.settings), "Applied the safe fixes."));
  }

  setSettings(settings: string): void {
    this.buffer.setPolicy({ settings });
  }

  /** In a file of many documents, a preset changes only the selected resource, or is added at the end. */
  usePreset({ name, text }: Preset): void {
    const { inspection } = this;
    const current = this.buffer.text;
    // Only the core can count documents. Without its word there may be many.
    const isOneDocument = inspection && inspection.results.length + inspection.skipped <= 1;
    if (isOneDocument || isPreset(current) || current.trim() === "") {
      this.replace({ text, ...this.buffer.policy }, `Loaded the ${name} preset`);
      return;
    }
    const model = inspection && core.read(text).at(-1);
    if (!model || this.stale || valueAt(model, ["kind"]) !== this.resource?.kind) {
      this.rewrite(`${current.replace(/\n?$/, "\n")}---\n${text}`, `Added the ${name} preset at the end.`);
      this.select((this.inspection?.results.length ?? 1) - 1);
      return;
    }
    const edit: core.Edit = { op: "set", path: ["spec"], value: valueAt(model, ["spec"]) ?? {} };
    this.attempt(() => this.rewrite(core.edit(current, this.selected, [edit]), `Gave this resource the ${name} spec.`));
  }

  async openFile(file: File): Promise<void> {
    try {
      this.replace({ text: await readFile(file), ...this.buffer.policy }, `Opened ${file.name}`);
    } catch (error) {
      this.tell({ text: core.messageOf(error), problem: true });
    }
  }

  async openLink(): Promise<void> {
    if (location.hash.length <= 1) return;
    try {
      const { text, settings } = await decodeLink(location.hash.slice(1));
      const policy = settings ? { settings, settingsFromLink: true } : this.buffer.policy;
      const draft = { text, textFromLink: text !== this.buffer.file, ...policy };
      this.linked = undefined;
      if (!sameWork(draft, this.work)) this.replace(draft, "Opened a shared link");
      this.linked = this.work;
    } catch (error) {
      this.linked = this.work;
      this.tell({ text: `${core.messageOf(error)} Your own work is unchanged.`, problem: true });
    }
  }

  async share(): Promise<void> {
    const { work } = this;
    history.replaceState(null, "", `#${await encodeLink(work)}`);
    this.linked = work;
    const where = (await copy(location.href)) ? "Link copied." : "The link is in the address bar.";
    const others = this.inspection?.skipped ? " Its other documents, any Secret included, are in it too." : "";
    this.tell({ text: `${where} It holds the whole manifest${work.settings ? " and the settings" : ""}.${others}` });
  }

  restore(previous: Previous): void {
    this.replace(restored(previous, this.draft), "Restored your previous work");
  }

  /** Puts other work in place of the present one, which can be had back even after a reload. */
  private replace({ text, textFromLink, ...policy }: Draft, deed: string): void {
    const before = this.draft;
    const samePolicy = policy.settings === before.settings;
    if (textFromLink) this.linkText = text;
    this.selected = 0;
    this.resource = undefined;
    this.buffer.open(text, samePolicy ? this.buffer.policy : policy);
    this.changed();

    const kept = this.store.setAside(before, this.draft);
    const ofPolicy = samePolicy ? "" : `, with ${policy.settings ? "its" : "the default"} policy settings`;
    this.tell({
      text: `${deed}${ofPolicy}.${kept ? "" : " What it replaced could not be stored: only Undo brings it back."}`,
      problem: !kept,
      action: sameWork(before, this.work) ? undefined : { label: "Undo", run: this.buffer.undo },
    });
  }

  private rewrite(text: string, message: string): void {
    this.buffer.write(text);
    this.tell({ text: message, action: { label: "Undo", run: this.buffer.undo } });
  }

  private attempt(change: () => void): void {
    try {
      change();
    } catch (error) {
      this.tell({ text: `The manifest was left as it is: ${core.messageOf(error)}`, problem: true });
    }
  }

  private changed(): void {
    // "Undo" would no longer undo what the notice names.
    if (this.notice?.action) this.notice = undefined;
    if (this.linked && !sameWork(this.linked, this.work)) {
      this.linked = undefined;
      history.replaceState(null, "", location.pathname + location.search);
    }
    this.saved = this.store.save(this.draft);
    this.examine();
  }

  private examine(): void {
    if (this.loaded) {
      try {
        this.inspection = core.inspect(this.buffer.text, this.settings);
        this.failure = undefined;
      } catch (error) {
        this.inspection = undefined;
        this.failure = `The manifest could not be checked: ${core.messageOf(error)}`;
      }
      const results = this.inspection?.results ?? [];
      this.selected = Math.max(Math.min(this.selected, results.length - 1), 0);
      const result = results[this.selected];
      if (!result || core.isResource(result)) this.resource = result;
      this.buffer.showFindings(results, (index, fix) => this.applyFix(index, fix));
    }
    this.onUpdate();
  }

  private followCursor(position: number): void {
    if (!this.inspection) return;
    const { text } = this.buffer;
    const line = this.buffer.lineAt(position);
    const index = this.inspection.results.findLastIndex((result) => result.line <= line);
    if (index >= 0 && index !== this.selected) this.select(index);
    // The line's first word is its key, wherever on the line the cursor is.
    const start = position === 0 ? 0 : text.lastIndexOf("\n", position - 1) + 1;
    const lead = /^[ -]*["']?\w+/.exec(text.slice(start, start + 400))?.[0];
    const path = index >= 0 && lead ? spotAt(text, start + lead.length)?.path : undefined;
    if (pathKey(path ?? []) === pathKey(this.followed ?? [])) return;
    this.followed = path;
    this.onUpdate();
  }
}
