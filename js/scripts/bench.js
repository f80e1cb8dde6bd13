// Prints two rows of the benchmark table: the package's `check` in Chromium, and the site's size.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { launch } from "./chromium.js";
import { build, js } from "./paths.js";
import { serve } from "./server.js";
import { siteKilobytes, TARGET_KB } from "./size.js";

const TARGET_MS = 2;

/** Runs in the page. Returns the sorted times of single calls, text in and objects out. */
async function timeChecks(text) {
  const { check, init } = await import("./index.js");
  await init();
  const [result] = check(text).results;
  if (result.kind !== "Memcached" || result.findings.length === 0) throw new Error("the sample has no findings");
  const timeOne = () => {
    const start = performance.now();
    check(text);
    return performance.now() - start;
  };
  const WARM_UP = 200;
  return Array.from({ length: WARM_UP + 2000 }, timeOne)
    .slice(WARM_UP)
    .sort((a, b) => a - b);
}

async function measureChecks(text) {
  // An isolated page gets a clock of 5 µs instead of 100 µs.
  const headers = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
  const server = await serve(join(build, "package"), { headers });
  const browser = await launch();
  try {
    const page = await browser.newPage();
    await page.goto(`${server.url}index.js`);
    return await page.evaluate(timeChecks, text);
  } finally {
    await browser.close();
    server.close();
  }
}

const row = (work, figure, target, met) => console.log(`| ${work} | ${figure} | | ${target} | ${met ? "yes" : "no"} |`);

const text = await readFile(join(js, "tests/full.yaml"), "utf8");
const times = await measureChecks(text);
const [median, p99] = [0.5, 0.99].map((share) => times[Math.floor(times.length * share)]);
row(
  `Findings for a ${text.trimEnd().split("\n").length}-line resource in Chromium, median`,
  `${median.toFixed(2)} ms (p99 ${p99.toFixed(2)} ms)`,
  `${TARGET_MS} ms`,
  median <= TARGET_MS,
);

const kilobytes = await siteKilobytes();
row("The editor's whole site, gzipped", `${Math.round(kilobytes)} kB`, `${TARGET_KB} kB`, kilobytes <= TARGET_KB);
