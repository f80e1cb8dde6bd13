import assert from "node:assert/strict";
import { test } from "node:test";
import { siteKilobytes, TARGET_KB } from "../scripts/size.js";

test(`the site is at most ${TARGET_KB} kB gzipped`, async () => {
  const kilobytes = await siteKilobytes();
  assert.ok(kilobytes <= TARGET_KB, `it is ${kilobytes} kB`);
});
