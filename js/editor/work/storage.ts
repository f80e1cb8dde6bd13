import { type Draft, isLostTo } from "./draft";
import { isWork, sameWork } from "./work";

// The version is in the keys, so that an older editor never overwrites a newer one's format.
const WORK = "memwarden.work.v1";
const PREVIOUS = "memwarden.previous.v1";

const MOST_PREVIOUS = 10;
/** Browsers store about five million characters, and the present work needs its share. */
const ROOM_FOR_PREVIOUS = 2_000_000;

export interface Previous extends Draft {
  /** When it was set aside, as `Date.now()` gives it. */
  time: number;
}

/** One tab's view of the work that the browser stores for all of them. */
export class Store {
  /** What this tab last loaded or saved. */
  private known?: Draft;

  load(): Draft | undefined {
    // The session's copy comes first, so that each of two tabs reloads its own work.
    this.known = [read("sessionStorage", WORK), read("localStorage", WORK)].find(isWork);
    return this.known;
  }

  /** Returns false if storage is blocked or full. */
  save(draft: Draft): boolean {
    const savedForTab = write("sessionStorage", WORK, draft);
    if (!this.spareOtherTab(draft) || !write("localStorage", WORK, draft)) return false;
    this.known = draft;
    return savedForTab;
  }

  /** Newest first. */
  previous(): Previous[] {
    const list = read("localStorage", PREVIOUS);
    return Array.isArray(list) ? list.filter((entry): entry is Previous => isWork(entry)) : [];
  }

  /** Keeps what would be lost of `draft` now that `next` has its place. Returns false if it can't. */
  setAside(draft: Draft, next: Draft): boolean {
    return !isLostTo(draft, next) || keep(draft, this.previous());
  }

  /** Sets aside what another tab has saved, before `draft` overwrites it. */
  private spareOtherTab(draft: Draft): boolean {
    const { known } = this;
    const stored = read("localStorage", WORK);
    if (!isWork(stored) || (known && sameWork(stored, known)) || !isLostTo(stored, draft)) return true;
    // That tab did the same for this one. Without dropping that copy, taking turns would fill the list.
    const others = this.previous().filter((entry) => !(known && sameWork(entry, known)));
    return keep(stored, others);
  }
}

function keep(draft: Draft, others: Previous[]): boolean {
  const entry = { ...draft, time: Date.now() };
  const list: Previous[] = [];
  let room = ROOM_FOR_PREVIOUS;
  for (const candidate of [entry, ...others.filter((other) => !sameWork(other, draft))]) {
    const size = JSON.stringify(candidate).length;
    if (size > room) continue;
    room -= size;
    list.push(candidate);
  }
  return list[0] === entry && write("localStorage", PREVIOUS, list.slice(0, MOST_PREVIOUS));
}

/** By name, because where storage is blocked even naming the object throws. */
type Area = "sessionStorage" | "localStorage";

function read(area: Area, key: string): unknown {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return undefined;
  }
}

function write(area: Area, key: string, value: unknown): boolean {
  try {
    window[area].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
