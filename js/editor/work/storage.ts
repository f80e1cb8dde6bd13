import { parseWork, type Work } from "./work";

/** `work` is what the editor shows; `previous` is what a link, a file or a preset last replaced. */
type Slot = "work" | "previous";

// The version is in the key, so that an older editor never overwrites a newer one's format.
const keyOf = (slot: Slot) => `memwarden.${slot}.v1`;

// The session's copy comes first, so that each of two tabs reloads its own work.
const STORES = ["sessionStorage", "localStorage"] as const;

export function loadWork(slot: Slot): Work | undefined {
  for (const store of STORES) {
    try {
      const json = window[store].getItem(keyOf(slot));
      if (json) return parseWork(json);
    } catch {
      // Storage is blocked or its entry is unreadable; the next store may do.
    }
  }
  return undefined;
}

/** Returns false if storage is blocked or full. */
export function saveWork(slot: Slot, work: Work): boolean {
  try {
    const json = JSON.stringify(work);
    for (const store of STORES) window[store].setItem(keyOf(slot), json);
    return true;
  } catch {
    return false;
  }
}
