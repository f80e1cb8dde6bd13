// Whose work is it? What came with a link can be had from the link again, so it gives way to a person's own.

import { isPreset } from "../presets";
import type { Work } from "./work";

export interface Policy {
  settings: string;
  settingsFromLink?: boolean;
}

export interface Draft extends Work, Policy {
  /** The text is a link's, unedited. */
  textFromLink?: boolean;
}

export function isOwnPolicy({ settings, settingsFromLink }: Policy): boolean {
  return settings !== "" && !settingsFromLink;
}

/** Whether putting `next` in the place of `draft` takes away something of the person's own. */
export function isLostTo(draft: Draft, next: Work): boolean {
  const isOwnText = draft.text.trim() !== "" && !draft.textFromLink && !isPreset(draft.text);
  return (isOwnText && draft.text !== next.text) || (isOwnPolicy(draft) && draft.settings !== next.settings);
}

/** What bringing `previous` back would give. A policy that the person has loaded stays in force. */
export function restored(previous: Draft, present: Draft): Draft {
  const { settings, settingsFromLink } = isOwnPolicy(present) ? present : previous;
  return { text: previous.text, textFromLink: previous.textFromLink, settings, settingsFromLink };
}
