import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as core from "#wasm";
import { build } from "../scripts/paths.js";
import { editorTest, eventually, manifest } from "./editor.js";

core.initSync({ module: await readFile(join(build, "memwarden_bg.wasm")) });
const objectIn = (text) => JSON.parse(core.read(text))[0];

editorTest("a production resource is built in the form", async (editor) => {
  await editor.paste(manifest(""));
  await editor.field("Name").fill("sessions");
  await editor.field("Replicas").fill("3");
  await editor.field("Cache size (maxMemoryMB)").fill("512");
  await editor.field("Memory limit").fill("640Mi");
  await editor.field("Anti-affinity").selectOption("hard");
  await editor.field("Pod disruption budget").check();
  await editor.field("Max unavailable").fill("1");
  await editor.field("TLS").check();
  await editor.shows("name is required", editor.group("TLS"));
  await editor.field("Certificate Secret").fill("sessions-tls");

  await editor.button("Add to Pod labels").click();
  await editor.page.keyboard.type("example.com/critical\ntrue");
  await editor.button("Add to Tolerations").click();
  await editor.page.keyboard.type("dedicated");
  await editor.field("Operator", editor.group("Tolerations")).selectOption("Exists");

  await editor.shows("No findings", editor.findings);
  const { name, text } = await editor.download();
  assert.equal(name, "sessions.yaml");
  assert.deepEqual(objectIn(text).spec, {
    replicas: 3,
    memcached: { maxMemoryMB: 512 },
    resources: { limits: { memory: "640Mi" } },
    highAvailability: { antiAffinityPreset: "hard", podDisruptionBudget: { enabled: true, maxUnavailable: 1 } },
    security: { tls: { enabled: true, certificateSecretRef: { name: "sessions-tls" } } },
    podLabels: { "example.com/critical": "true" },
    tolerations: [{ key: "dedicated", operator: "Exists" }],
  });

  await editor.shows(/Cache\s+512 MiB/, editor.form);
  await editor.shows("Limit 640 MiB", editor.form);
  const tabs = ["Manifest", "Defaulted", "Deployment", "Service", "PodDisruptionBudget"];
  assert.deepEqual(await editor.page.getByRole("tab").allTextContents(), tabs);
  await editor.page.getByRole("tab", { name: "Deployment" }).click();
  await editor.button("Copy").click();
  await eventually(async () => assert.match(await editor.clipboard(), /secretName: sessions-tls/));
});

editorTest("a form edit keeps comments and order, even if the field is emptied on the way", async (editor) => {
  const before = manifest("  # Sized for sales.\n  replicas: 3 # one a zone\n  image: 'memcached:1.6'\n");
  await editor.paste(before);
  await editor.field("Replicas").press("End");
  await editor.page.keyboard.press("Backspace");
  await editor.page.keyboard.type("12");
  await editor.holds(before.replace("3 #", "12 #"));
  await editor.shows("replicas: 12", editor.page.locator(".cm-followed"));

  await eventually(async () => {
    await editor.page.keyboard.press("ControlOrMeta+z");
    assert.equal(await editor.text(), before);
  });
  assert.equal(await editor.field("Replicas").inputValue(), "3");
});

editorTest("a value of many lines keeps them when it is edited", async (editor) => {
  const { keyboard } = editor.page;
  const holdsNote = (note) =>
    eventually(async () => assert.equal(objectIn(await editor.text()).spec.podAnnotations.note, note));
  await editor.paste(manifest("  podAnnotations:\n    note: |-\n      one\n      two\n  replicas: 2\n"));
  await editor.field("note").press("ControlOrMeta+End");
  await keyboard.type("!");
  await holdsNote("one\ntwo!");

  // The field keeps the focus while it has only one line.
  for (const _ of "\ntwo!") await keyboard.press("Backspace");
  await keyboard.type("\n three\n");
  await holdsNote("one\n three\n");
});

editorTest("a stray space counts in text, but not around a number or a quantity", async (editor) => {
  await editor.paste(manifest("  podAnnotations: {note: a}\n"));
  await editor.field("Replicas").pressSequentially(" 3 ");
  assert.equal(await editor.field("Replicas").inputValue(), " 3 ");
  await editor.field("Memory limit").fill("128Mi ");
  await editor.field("Threads").fill(" ");
  await editor.field("note").fill("a ");
  assert.deepEqual(objectIn(await editor.text()).spec, {
    podAnnotations: { note: "a " },
    replicas: 3,
    resources: { limits: { memory: "128Mi" } },
  });
});

editorTest("clearing a field takes its empty parents away and shows the default", async (editor) => {
  await editor.paste(manifest("  replicas: 2\n  memcached:\n    threads: 8\n"));
  await editor.field("Threads").clear();
  await editor.holds(manifest("  replicas: 2\n"));
  assert.equal(await editor.field("Threads").getAttribute("placeholder"), "4");

  // Left behind, an empty highAvailability would turn anti-affinity on.
  await editor.field("Graceful shutdown").check();
  await editor.field("Graceful shutdown").uncheck();
  await editor.holds(manifest("  replicas: 2\n"));

  await editor.field("Replicas").clear();
  await editor.field("Autoscaling").check();
  await eventually(async () => assert.ok(!(await editor.field("Replicas").getAttribute("placeholder"))));
});

editorTest("in a file of many documents the others stay untouched, line endings too", async (editor) => {
  const other = "kind: ConfigMap   # spaced oddly\napiVersion: v1\ndata: {a:   'é🦀'}\n";
  const fileWith = (spec) =>
    [other, manifest("  replicas: 2\n", "a"), manifest(spec, "b")].join("---\n").replaceAll("\n", "\r\n");
  await editor.open("all.yaml", fileWith("  replicas: 2\n"));
  await editor.form.getByRole("combobox", { name: "Resource" }).first().selectOption("Memcached b");
  await editor.field("Replicas").fill("5");
  assert.equal((await editor.download()).text, fileWith("  replicas: 5\n"));

  await editor.choosePreset("TLS");
  await eventually(async () => assert.match(await editor.text(), /certificateSecretRef/));
  assert.ok((await editor.text()).startsWith(fileWith("")));
});

/** A value with every field of a schema, and the paths of its scalars. */
function fill(schema, path, paths) {
  if (schema.items) return [fill(schema.items, [...path, 0], paths)];
  if (schema.type === "object") {
    const fields = Object.entries(schema.properties ?? { key: schema.additionalProperties });
    return Object.fromEntries(fields.map(([key, field]) => [key, fill(field, [...path, key], paths)]));
  }
  paths.push(JSON.stringify(path.at(-1) === "enabled" ? path.slice(0, -1) : path));
  return { boolean: true, integer: 1 }[schema.type] ?? "a";
}

editorTest("the form has one labelled control for every field of every kind", async (editor) => {
  for (const [kind, schema] of Object.entries(JSON.parse(core.schemas()).kinds)) {
    const paths = [];
    const spec = fill(schema.properties.spec, ["spec"], paths);
    await editor.paste(JSON.stringify({ ...objectIn(manifest("")), kind, spec }));
    await editor.button("Show Other resources").evaluateAll((buttons) => buttons[0]?.click());
    await eventually(async () => {
      const shown = await editor.form
        .locator("input, select")
        .evaluateAll((controls) => controls.map((control) => control.labels[0]?.closest(".row").dataset.place));
      for (const path of paths) assert.equal(shown.filter((place) => place === path).length, 1, `${kind} ${path}`);
    });
    assert.equal(await editor.button("Other").count(), 0, "give the new field a place in form/layout.ts");
  }
});

editorTest("every preset has no findings", async (editor) => {
  const names = await editor.page.locator("#presets b").allTextContents();
  assert.equal(names.length, 7);
  for (const name of names) {
    await editor.choosePreset(name);
    await editor.shows(`Loaded the ${name} preset.`);
    assert.match(await editor.findings.innerText(), /Admitted\s+No findings/, name);
  }
});

editorTest("a health check is edited like a cache", async (editor) => {
  await editor.paste(manifest("  memcachedName: cache\n").replace("Memcached\n", "MemcachedHealthCheck\n"));
  await editor.button("Edit defaults of Unhealthy node conditions").click();
  await editor.field("Timeout", editor.group("Item 2")).fill("300");
  await editor.shows("Refused", editor.findings);
  await editor.page.keyboard.type("s");
  await editor.shows("No findings", editor.findings);
  assert.deepEqual(objectIn(await editor.text()).spec.unhealthyConditions[1], {
    type: "Ready",
    status: "False",
    timeout: "300s",
  });
});
