import assert from "node:assert/strict";
import { editorTest, manifest } from "./editor.js";

const offered = ({ page }, option) =>
  page
    .locator(".cm-tooltip:not(.cm-tooltip-autocomplete-disabled) .cm-completionLabel")
    .getByText(option, { exact: true });
const selected = ({ page }, option) => page.getByRole("option", { name: option, selected: true });

/** Pastes the text and puts the cursor where its `|` is. */
async function placeCursor(editor, marked) {
  const [before, after] = marked.split("|");
  await editor.paste(before + after);
  for (const _ of after) await editor.page.keyboard.press("ArrowLeft");
}

editorTest("names and values are completed, in block and flow style", async (editor) => {
  await editor.paste(manifest("  "));
  await editor.page.keyboard.type("highA");
  await offered(editor, "highAvailability").click();
  await offered(editor, "antiAffinityPreset").click();
  await offered(editor, "hard").click();
  await editor.holds(manifest("  highAvailability:\n    antiAffinityPreset: hard"));

  const check = manifest("  unhealthyConditions:\n    - ").replace("Memcached\n", "MemcachedHealthCheck\n");
  await editor.paste(check);
  await editor.page.keyboard.type("{sta");
  await offered(editor, "status").click();
  await offered(editor, "False").click();
  await editor.holds(`${check}{status: "False"}`);
});

editorTest("a manifest typed key by key, with pauses, is what was typed", async (editor) => {
  const { keyboard, clock } = editor.page;
  const text = manifest(`  replicas: 1
  image: memcached
  memcached:
    maxConnections: 10
  highAvailability:
    antiAffinityPreset: s
  monitoring: {enabled: true}
  podLabels:${" "}
    a: b
  autoscaling:
    enabled: false
`);
  await clock.install();
  await editor.paste("#");
  await keyboard.press("Backspace");
  for (const line of text.trimEnd().split("\n")) {
    // Types over the automatic indentation.
    await keyboard.press("Shift+Home");
    for (const key of `${line}\n`) {
      await keyboard.type(key);
      await clock.runFor(300);
    }
  }
  assert.equal((await editor.text()).replace(/ +$/, ""), text);
});

editorTest("Tab takes the first suggestion, and Enter the one that was picked", async (editor) => {
  const { keyboard } = editor.page;
  await editor.paste(manifest("  "));
  await keyboard.type("highA");
  await offered(editor, "highAvailability").waitFor();
  await keyboard.press("Tab");
  await offered(editor, "antiAffinityPreset").click();
  await offered(editor, "hard").waitFor();
  await keyboard.press("ArrowDown");
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await editor.holds(manifest("  highAvailability:\n    antiAffinityPreset: hard"));
});

editorTest("a suggestion replaces the whole word around the cursor", async (editor) => {
  for (const [marked, option, completed] of [
    ["  memcached:\n    maxMem|oryMb: 512\n", "maxMemoryMB", "  memcached:\n    maxMemoryMB: 512\n"],
    ["  {'rep|lica': 2}\n", "replicas", "  {'replicas': 2}\n"],
    ["  tolerations: [{operator: Ex|ist}]\n", "Exists", "  tolerations: [{operator: Exists}]\n"],
    ["  image: |\n", "memcached:1.6", "  image: memcached:1.6\n"],
  ]) {
    await placeCursor(editor, manifest(marked));
    await editor.page.keyboard.press("Control+Space");
    await selected(editor, option).waitFor();
    await editor.page.keyboard.press("Enter");
    await editor.holds(manifest(completed));
  }
});

editorTest("a default is not offered for a value that has been begun", async (editor) => {
  await editor.page.clock.install();
  for (const marked of [
    "  image: memcached:|\n",
    "  image: |memcached:1.5\n",
    "  memcached: {maxConnections: 10|}\n",
  ]) {
    await placeCursor(editor, manifest(marked));
    await editor.page.keyboard.press("Control+Space");
    await editor.page.clock.runFor(1000);
    assert.equal(await editor.page.locator(".cm-completionLabel").count(), 0, marked);
  }
});

editorTest("cpu and memory are offered among requests and limits", async (editor) => {
  for (const [spec, keys] of [
    ["  resources:\n    limits:\n      ", ["memory", "cpu"]],
    ["  monitoring:\n    exporterResources:\n      requests:\n        cpu: 1\n        ", ["memory"]],
  ]) {
    await editor.paste(manifest(spec));
    await editor.page.keyboard.press("Control+Space");
    await offered(editor, "memory").waitFor();
    assert.deepEqual(await editor.page.locator(".cm-completionLabel").allTextContents(), keys);
    await offered(editor, "memory").click();
    await editor.holds(manifest(`${spec}memory: `));
  }
});
