/** The one replacement that turns `before` into `after`, so that the cursor and the scroll position stay. */
export function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const shared = Math.min(before.length, after.length);
  let head = 0;
  while (head < shared && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shared - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
