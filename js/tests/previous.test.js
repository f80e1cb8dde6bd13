// Nothing of a person's own is lost to a link, a file, a preset or another tab.

import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { editorTest, eventually, manifest } from "./editor.js";

const named = (name) => manifest("  replicas: 7\n", name);
const MINE = named("mine");
const STRICT = "guardrails: {maxReplicas: 3}";
const LAX = "guardrails: {maxReplicas: 9}";

const link = (text, settings = "") => `#v1.${deflateSync(JSON.stringify({ text, settings })).toString("base64url")}`;
const undo = (editor) => editor.button("Undo", editor.page.getByRole("banner")).click();

async function follow(editor, text, settings) {
  await editor.visit(link(text, settings));
  await editor.holds(text);
}

/** Tabs learn of each other's writes a moment later. */
function seesSaved({ page }, text) {
  return page.waitForFunction((text) => JSON.parse(localStorage.getItem("memwarden.work.v1"))?.text === text, text);
}

async function listsPrevious(editor, names) {
  const entries = await editor.openPrevious();
  await eventually(async () => assert.deepEqual(await entries.allTextContents(), names));
  await editor.page.keyboard.press("Escape");
}

async function hasPolicy(editor, settings) {
  await editor.button("Custom policy").click();
  assert.equal(await editor.page.getByRole("textbox", { name: "Settings" }).inputValue(), settings);
  await editor.button("Cancel").click();
}

editorTest("links in a row, in any tab, set aside only what was edited", async (editor) => {
  await editor.paste(MINE);
  await follow(editor, named("first"));
  await follow(editor, named("second"), LAX);
  await editor.page.reload();
  await follow(editor, named("third"));
  await editor.field("Replicas").fill("2");
  await follow(editor, named("fourth"));
  const tab = await editor.newTab(link(named("fifth")));
  await tab.holds(named("fifth"));
  await listsPrevious(tab, ["third", "mine"]);
  await tab.restore("mine");
  await tab.holds(MINE);
});

editorTest("the work of a closed tab outlives a preset in another", async (editor) => {
  const tab = await editor.newTab();
  await tab.paste(MINE);
  await seesSaved(editor, MINE);
  await tab.page.close();
  await editor.choosePreset("TLS");
  await editor.restore("mine");
  await editor.holds(MINE);
});

editorTest("two tabs that take turns keep one copy of each other's work", async (editor) => {
  const tab = await editor.newTab();
  for (const [field, left, right] of [
    ["Name", "left", "right"],
    ["Replicas", "2", "4"],
    ["Replicas", "3", "5"],
  ]) {
    await editor.field(field).fill(left);
    await seesSaved(tab, await editor.text());
    await tab.field(field).fill(right);
    await seesSaved(editor, await tab.text());
  }
  await listsPrevious(tab, ["left"]);
  await tab.restore("left");
  assert.match(await tab.text(), /replicas: 3/);
});

editorTest("the last ten are kept, and one that is too large is reported and displaces none", async (editor) => {
  const names = Array.from({ length: 12 }, (_, index) => `file-${index}`);
  for (const name of names) {
    await editor.open("a.yaml", named(name));
    await editor.holds(named(name));
  }
  await editor.open("large.yaml", `${MINE}# ${"x".repeat(2_000_000)}\n`);
  await editor.shows("Opened large.yaml.");
  await editor.choosePreset("TLS");
  await editor.shows("What it replaced could not be stored", editor.page.getByRole("alert"));
  await listsPrevious(editor, names.slice(2).reverse());
});

editorTest("a loaded policy stays through previous work and undo", async (editor) => {
  await editor.paste(MINE);
  await follow(editor, named("theirs"), LAX);
  await editor.choosePreset("Minimal");
  await editor.applySettings(STRICT);
  await editor.restore("mine");
  await editor.shows("Refused", editor.findings);

  for (const _ of ["previous work", "preset", "link"]) await undo(editor);
  await editor.holds(MINE);
  await hasPolicy(editor, STRICT);
});

editorTest("a policy that a link replaced comes back by undo, and after a reload", async (editor) => {
  await editor.applySettings(STRICT);
  const preset = await editor.text();
  await follow(editor, named("theirs"), LAX);
  await undo(editor);
  await editor.holds(preset);
  await hasPolicy(editor, STRICT);
  await editor.button("Redo").click();
  await hasPolicy(editor, LAX);

  await editor.page.reload();
  await editor.restore("cache");
  await editor.shows("Restored your previous work, with its policy settings.");
  await hasPolicy(editor, STRICT);
});
