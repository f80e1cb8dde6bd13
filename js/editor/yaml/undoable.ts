import { invertedEffects } from "@codemirror/commands";
import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";

/** A value beside the text, which undo and redo change along with it. */
export class Undoable<T> {
  readonly extension: Extension;
  private readonly swap = StateEffect.define<{ from: T; to: T }>();
  private readonly field: StateField<T>;

  constructor(initial: T) {
    const swapsIn = (effects: readonly StateEffect<unknown>[]) =>
      effects.flatMap((effect) => (effect.is(this.swap) ? [effect.value] : []));
    this.field = StateField.define({
      create: () => initial,
      // A value that was since set outside the history is not undo's to take away.
      update: (value, { effects }) => swapsIn(effects).reduce((now, { from, to }) => (now === from ? to : now), value),
    });
    this.extension = [
      this.field,
      invertedEffects.of(({ effects }) => swapsIn(effects).map(({ from, to }) => this.swap.of({ from: to, to: from }))),
    ];
  }

  get(state: EditorState): T {
    return state.field(this.field);
  }

  /** No effect for no change, which would be an empty step in the history. */
  set(state: EditorState, to: T): StateEffect<unknown>[] {
    const from = this.get(state);
    return from === to ? [] : [this.swap.of({ from, to })];
  }
}
