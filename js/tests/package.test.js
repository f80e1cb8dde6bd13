// dist/memwarden.tgz, installed outside the checkout and used in each way that it promises.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import { launch } from "../scripts/chromium.js";
import { js, tarball, tsc } from "../scripts/paths.js";
import { serve } from "../scripts/server.js";

const TIGHT = `apiVersion: memcached.c5c3.io/v1beta1
kind: Memcached
metadata: {name: cache}
spec:
  replicas: "2" # for now
  resources: {limits: {memory: 64Mi}}
`;
const MINIMAL = TIGHT.slice(0, TIGHT.indexOf("spec:"));

let project;
let memwarden;

const write = (name, text) => writeFile(join(project, name), text);
const node = (...args) => execFileSync(process.execPath, args, { cwd: project, encoding: "utf8" });

before(async () => {
  project = await mkdtemp(join(tmpdir(), "memwarden-package-"));
  await write("package.json", '{"private": true, "type": "module"}');
  execFileSync("npm", ["install", "--offline", "--no-audit", "--silent", tarball], { cwd: project });
  await write("reexport.js", 'export * from "memwarden";');
  memwarden = await import(pathToFileURL(join(project, "reexport.js")));
  assert.throws(() => memwarden.check(MINIMAL), /call `await init\(\)` first/);
  await assert.rejects(memwarden.init(new Uint8Array(8)), /could not load/);
  await memwarden.init();
});

after(() => rm(project, { recursive: true }));

test("the package exports the documented functions and no others", () => {
  assert.deepEqual(Object.keys(memwarden), ["applyDefaults", "check", "fix", "init", "render", "rules", "schema"]);
});

test("the example in the package's README runs", async () => {
  const readme = await readFile(join(project, "node_modules/memwarden/README.md"), "utf8");
  await write("example.js", /```js\n(.*?)```\n/s.exec(readme)[1]);
  assert.match(node("example.js"), /^5:37 spec\.resources\.limits\.memory: Invalid value: "64Mi": /);
});

test("init takes a file's URL as a string, as import.meta.resolve gives it", async () => {
  await write(
    "resolve.js",
    `import { init, rules } from "memwarden";
     await init(import.meta.resolve("memwarden/memwarden_bg.wasm"));
     console.log(rules().length > 0);`,
  );
  assert.equal(node("resolve.js"), "true\n");
});

test("the functions mirror the commands", () => {
  assert.equal(memwarden.applyDefaults(MINIMAL).objects[0].spec.memcached.maxMemoryMB, 64);
  const { objects, yaml } = memwarden.render(MINIMAL);
  assert.deepEqual(objects.map((child) => child.kind).sort(), ["Deployment", "Service"]);
  assert.match(yaml, /^kind: Deployment$/m);
  assert.match(memwarden.fix(TIGHT).text, /^ {2}replicas: 2 # for now$/m);
  assert.match(JSON.stringify(memwarden.schema()), /maxMemoryMB/);
  assert.equal(memwarden.rules().find((rule) => rule.id === "memory-limit").severity, "error");
});

test("settings are an object or text, and bad ones are named", () => {
  for (const [settings, allowed] of [
    [undefined, true],
    [null, true],
    [{ guardrails: { requireTls: true } }, false],
    ["guardrails:\n  requireTls: true", false],
  ]) {
    assert.equal(memwarden.check(MINIMAL, settings).results[0].allowed, allowed);
  }
  assert.throws(() => memwarden.check(MINIMAL, { rules: { "memory-limt": "off" } }), /memory-limt/);
});

test("bad input is a finding or a clear error, and the module goes on working", () => {
  for (const text of ["a: [", "[".repeat(100_000), `${"- ".repeat(100_000)}a`]) {
    assert.equal(memwarden.check(text).results[0].allowed, false);
  }
  assert.throws(() => memwarden.check({ kind: "Memcached" }), /use JSON\.stringify/);
  assert.equal(memwarden.check(MINIMAL).results[0].allowed, true);
});

test("the types describe what the functions really return, and refuse a wrong resource", async () => {
  const full = await readFile(join(js, "tests/full.yaml"), "utf8");
  const text = [full, TIGHT, "a: [\n"].join("---\n");
  const samples = [
    ["Report", memwarden.check(text)],
    ["Output", memwarden.render(text)],
    ["Fixed", memwarden.fix(text)],
    ["Rule[]", memwarden.rules()],
    ["Memcached", memwarden.applyDefaults(full).objects[0]],
  ];
  await write(
    "types.ts",
    `import { check, type Fixed, type Memcached, type Output, type Report, type Rule } from "memwarden";
     ${samples.map(([type, value]) => `(${JSON.stringify(value)}) satisfies ${type};`).join("\n")}
     check("", { rules: { "memory-limit": "error" }, guardrails: { maxReplicas: 3 } });
     // @ts-expect-error
     check("", { guardrail: {} });
     // @ts-expect-error
     ({ highAvailability: { antiAffinityPreset: "firm" } }) satisfies Memcached["spec"];`,
  );
  node(tsc, "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "types.ts");
});

test("it runs in a browser, as a plain module and bundled", async (t) => {
  const use = `document.title = check(${JSON.stringify(TIGHT)}).results[0].findings.map((found) => found.rule);`;
  await write(
    "plain.html",
    `<script type="module">import init, { check } from "./node_modules/memwarden/index.js"; await init(); ${use}</script>`,
  );
  await write(
    "app.js",
    `import { check, init } from "memwarden"; import url from "memwarden/memwarden_bg.wasm"; await init(url); ${use}`,
  );
  await write("bundled.html", '<script type="module" src="bundle.js"></script>');
  await esbuild.build({
    absWorkingDir: project,
    entryPoints: ["app.js"],
    outfile: "bundle.js",
    bundle: true,
    format: "esm",
    loader: { ".wasm": "file" },
  });

  const server = await serve(project);
  t.after(server.close);
  const browser = await launch();
  t.after(() => browser.close());
  for (const name of ["plain.html", "bundled.html"]) {
    const page = await browser.newPage();
    await page.goto(server.url + name);
    await page.waitForFunction(() => document.title, undefined, { timeout: 60_000 });
    assert.match(await page.title(), /memory-limit/, name);
  }
});
