// When a suggestion is taken. A list that opens by itself has nothing selected, so Enter stays a
// line break until the person picks an entry or asks for the list.

import {
  acceptCompletion,
  autocompletion,
  currentCompletions,
  selectedCompletionIndex,
  setSelectedCompletion,
  startCompletion,
} from "@codemirror/autocomplete";
import { Prec, StateEffect, StateField } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { suggest } from "./suggest";

const ask = StateEffect.define();

/** Whether the list was asked for here, with nothing typed since. */
const asked = StateField.define({
  create: () => false,
  update: (was, { effects, docChanged, selection }) =>
    effects.some((effect) => effect.is(ask)) || (was && !docChanged && !selection),
});

function ensureSelection(view: EditorView): void {
  if (currentCompletions(view.state).length > 0 && selectedCompletionIndex(view.state) === null) {
    view.dispatch({ effects: setSelectedCompletion(0) });
  }
}

const askForList: Command = (view) => {
  startCompletion(view);
  view.dispatch({ effects: ask.of(null) });
  return true;
};

const acceptBest: Command = (view) => {
  ensureSelection(view);
  return acceptCompletion(view);
};

export const completion = [
  Prec.highest(
    keymap.of([
      { key: "Ctrl-Space", run: askForList },
      { key: "Tab", run: acceptBest },
    ]),
  ),
  // The delay guards against accepting by accident, which takes a selection.
  autocompletion({ override: [suggest], icons: false, selectOnOpen: false, interactionDelay: 0 }),
  asked,
  EditorView.updateListener.of(({ state, view }) => state.field(asked) && ensureSelection(view)),
];
