import assert from "node:assert/strict";
import { editorTest, eventually, manifest } from "./editor.js";

editorTest("a broken resource is pasted, explained, fixed and unfixed", async (editor) => {
  const broken = manifest('  replicas: "2" # two zones\n  resources: {limits: {memory: 64Mi}}\n');
  await editor.paste(broken);
  await editor.shows("2 errors", editor.findings);
  assert.deepEqual(await editor.page.locator(".cm-lintRange-error").allTextContents(), ['"2"', "64Mi"]);

  const limit = editor.form.locator(".row", { hasText: "memory limit must be at least 96Mi" });
  assert.equal(await editor.field("Memory limit", limit).getAttribute("aria-invalid"), "true");
  await limit.getByRole("button", { name: /128Mi/ }).click();
  await editor.holds(broken.replace("64Mi", "128Mi"));
  assert.ok(await editor.field("Memory limit").evaluate((field) => field.matches(":focus")));

  await editor.button("Apply safe fixes").click();
  await editor.shows("No findings", editor.findings);
  await editor.holds(broken.replace("64Mi", "128Mi").replace('"2"', "2"));

  await editor.button("Undo", editor.page.getByRole("status")).click();
  await editor.button("Undo", editor.page.getByRole("banner")).click();
  await editor.holds(broken);
});

editorTest("a finding leads to its place, also after non-ASCII text", async (editor) => {
  const text = manifest("  {podAnnotations: {a: é日🦀🦀}, replicas: 99}\n");
  await editor.paste(text);
  await editor.button("Line 6", editor.findings).click();
  await editor.page.keyboard.type("7");
  await editor.holds(text.replace("99", "7"));
});

editorTest("typing over a selection replaces it, and a quote wraps it", async (editor) => {
  await editor.paste(manifest("  threads: 8\n"));
  const key = (name) => editor.yaml.getByText(name, { exact: true });
  await key("threads").dblclick();
  await editor.page.keyboard.type("replicas");
  await key("replicas").dblclick();
  await editor.page.keyboard.type('"');
  await editor.holds(manifest('  "replicas": 8\n'));
});

editorTest("broken YAML pauses the form and loses nothing", async (editor) => {
  await editor.paste(manifest("  replicas: 2\n"));
  await editor.page.keyboard.insertText("  image: 'memcached");
  await editor.shows("The form is paused", editor.form);
  await editor.shows("yaml-syntax", editor.findings);
  assert.ok(await editor.field("Replicas").isDisabled());

  await editor.page.reload();
  await editor.shows("This document can't be read", editor.form);
  await editor.yaml.press("ControlOrMeta+End");
  await editor.page.keyboard.insertText(":1.6'");
  await eventually(async () => assert.equal(await editor.field("Image").inputValue(), "memcached:1.6"));
});

editorTest("a field is explained on hover, and the form follows the cursor", async (editor) => {
  await editor.paste(manifest("  memcached:\n    threads: 8\n"));
  const key = editor.yaml.getByText("threads", { exact: true });
  await key.hover();
  await editor.shows("Default: 4 · 1 to 128", editor.page.locator(".cm-help"));
  await key.click();
  await editor.shows("Threads", editor.form.locator("[data-followed]"));
});

editorTest("markup in a name stays text", async (editor) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  const named = manifest(`  podLabels: {"${markup}": a}\n  "${markup}": 1\n`, `"${markup}"`);
  await editor.paste(`${named}---\n${named}`);
  await editor.shows(markup, editor.findings);
  await editor.shows(markup, editor.group("Pod labels"));
  assert.equal(await editor.field("Name").inputValue(), markup);
  await editor.page.locator(".cm-lintRange-error").last().hover();
  await editor.page.locator(".cm-diagnostic").first().waitFor();
  assert.equal(await editor.page.locator('img[src="x"], b:text("bold")').count(), 0);
  assert.match((await editor.download()).name, /^[\w.-]+$/);
});
