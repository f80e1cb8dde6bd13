import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { indentOnInput } from "@codemirror/language";
import { type Diagnostic, lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { StateEffect, StateField, Transaction } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import type { Fix, Outcome, Range } from "../core";
import type { Policy } from "../work/draft";
import { completion } from "./completion";
import { difference } from "./difference";
import { hoverHelp } from "./help";
import { createHost } from "./mount";
import { theme } from "./theme";
import { Undoable } from "./undoable";

const follow = StateEffect.define<number>();

/** Marks the line of the form's focused field, until the cursor moves. */
const followedLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, selection, changes }) {
    const start = effects.find((effect) => effect.is(follow))?.value;
    if (start !== undefined) return Decoration.set(Decoration.line({ class: "cm-followed" }).range(start));
    return selection ? Decoration.none : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * Left to type over highlighted text, Chromium carries its color on in a `style` attribute, which
 * the Content-Security-Policy refuses and reports.
 */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { from, to } = view.state.selection.main;
    if (inputType !== "insertText" || !data || from === to) return false;
    const insert = () =>
      view.state.update(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
});

const FORM_TYPING = "input.type.form";

/** The manifest's text. The form, the fixes and the keyboard all edit it, so they share one undo history. */
export class YamlBuffer {
  readonly host: HTMLElement;
  readonly view: EditorView;
  onChange = () => {};
  onCursor = (_position: number) => {};
  /** CodeMirror holds every line ending as `\n`. */
  private readonly lineEnding: Undoable<string>;
  /** Held here so that undoing a link takes back the policy that came with its text. */
  private readonly loadedPolicy: Undoable<Policy>;

  constructor(text: string, policy: Policy) {
    const { host, root } = createHost();
    this.host = host;
    this.lineEnding = new Undoable(lineEndingOf(text));
    this.loadedPolicy = new Undoable(policy);
    this.view = new EditorView({ doc: text, parent: root, root, extensions: this.extensions() });
  }

  private extensions() {
    return [
      history({ joinToEvent: (transaction, isAdjacent) => isAdjacent || transaction.isUserEvent(FORM_TYPING) }),
      this.lineEnding.extension,
      this.loadedPolicy.extension,
      // Tab is left to move the focus; Ctrl+] and Ctrl+[ indent.
      keymap.of([
        { key: "F8", run: nextDiagnostic },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
      ]),
      lineNumbers(),
      lintGutter(),
      highlightActiveLine(),
      highlightSpecialChars(),
      closeBrackets(),
      indentOnInput(),
      yaml(),
      theme,
      followedLine,
      typeOverSelection,
      placeholder("Paste a manifest here, or drop a file."),
      EditorView.contentAttributes.of({ "aria-label": "Manifest", tabindex: "0" }),
      // A dropped file replaces the manifest, rather than landing in the middle of it.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, selectionSet, startState, state, view }) => {
        const swapped = [this.lineEnding, this.loadedPolicy].some(
          (value) => value.get(state) !== value.get(startState),
        );
        if (docChanged || swapped) this.onChange();
        if (selectionSet && view.hasFocus) this.onCursor(state.selection.main.head);
      }),
    ];
  }

  /** Completion and hover help need the core, which loads later than the text, or not at all. */
  enableAssistance(): void {
    this.view.dispatch({ effects: StateEffect.appendConfig.of([completion, hoverHelp]) });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** The text with the line endings that it came with. */
  get file(): string {
    return this.text.replaceAll("\n", this.lineEnding.get(this.view.state));
  }

  get policy(): Policy {
    return this.loadedPolicy.get(this.view.state);
  }

  /** Stays out of the history, so that undoing edits never changes the policy that judges them. */
  setPolicy(policy: Policy): void {
    const effects = this.loadedPolicy.set(this.view.state, policy);
    this.view.dispatch({ effects, annotations: Transaction.addToHistory.of(false) });
  }

  /** One step in the history. */
  open(file: string, policy: Policy): void {
    const { state } = this.view;
    this.view.dispatch({
      changes: difference(this.text, file.replace(/\r\n?/g, "\n")),
      effects: [...this.lineEnding.set(state, lineEndingOf(file)), ...this.loadedPolicy.set(state, policy)],
      selection: { anchor: 0 },
      scrollIntoView: true,
      annotations: isolateHistory.of("full"),
    });
  }

  /** A `step` is undone alone. `typing` starts a run of keystrokes, and `more-typing` continues it. */
  write(text: string, as: "step" | "typing" | "more-typing" = "step"): void {
    if (text === this.text) return;
    this.view.dispatch({
      changes: difference(this.text, text),
      userEvent: as === "step" ? "input" : FORM_TYPING,
      annotations: as === "more-typing" ? [] : isolateHistory.of(as === "step" ? "full" : "before"),
    });
  }

  undo = () => undo(this.view);
  redo = () => redo(this.view);

  get canUndo(): boolean {
    return undoDepth(this.view.state) > 0;
  }

  get canRedo(): boolean {
    return redoDepth(this.view.state) > 0;
  }

  lineAt(position: number): number {
    return this.view.state.doc.lineAt(position).number;
  }

  /** Marks a line and scrolls to it, leaving the focus where it is. */
  follow({ line }: Range): void {
    const start = this.offset(line, 1);
    this.view.dispatch({ effects: [follow.of(start), EditorView.scrollIntoView(start, { yMargin: 48 })] });
  }

  select(range: Range): void {
    const { from, to } = this.offsets(range);
    this.view.focus();
    this.view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
  }

  showFindings(results: Outcome[], applyFix: (index: number, fix: Fix) => void): void {
    const diagnostics = results.flatMap(({ findings }, index) =>
      findings.map(
        (finding): Diagnostic => ({
          ...this.offsets(finding),
          severity: finding.severity,
          message: `${finding.detail}\n${finding.help}`,
          source: finding.rule,
          actions: finding.fixes.map((fix) => ({ name: fix.title, apply: () => applyFix(index, fix) })),
        }),
      ),
    );
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  private offsets({ line, column, endLine, endColumn }: Range): { from: number; to: number } {
    return { from: this.offset(line, column), to: this.offset(endLine, endColumn) };
  }

  private offset(line: number, column: number): number {
    const { doc } = this.view.state;
    if (line > doc.lines) return doc.length;
    const { from, to } = doc.line(line);
    return Math.min(from + column - 1, to);
  }
}

function lineEndingOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}
