import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { editorTest, manifest } from "./editor.js";

// People keep links and saved work, so these samples must load for good.
const SAMPLE_TEXT = `# café 🦀\n${manifest("  replicas: 3\n", "shared")}`;
const SAMPLE_LINK =
  "#v1.eJw9ykEKwjAQQNGrDONWKrW4mTu4ceEqmzEZ22AzDUmUQil4E3eC5_BCHkEUdPv_m7DIWJBwAZaPzwe8bverUY5-Lyn7QQmCBMu2E1fZjW0qP6wu9UEK10ZPXh3B9geMBinsuDAZBVAOQpA7Tp-Vo9hvThJ7bzkTNEZxiVlK8dpmJGzPnFxi32eCKfC4-9P1jPMbdM0-Vw";
const SAMPLE_SAVED = String.raw`{"text":"# café 🦀\napiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: shared\nspec:\n  replicas: 3\n","settings":"guardrails: {maxReplicas: 2}"}`;

const MINE = manifest("  replicas: 2 # mine\n");

editorTest("a share link carries the manifest and the verdict to another browser", async (editor, newEditor) => {
  await editor.paste(SAMPLE_TEXT);
  await editor.applySettings("guardrails: {requireTls: true}");
  await editor.button("Share").click();
  await editor.shows("Link copied.");

  const other = await newEditor();
  await other.visit(new URL(await editor.clipboard()).hash);
  await other.holds(SAMPLE_TEXT);
  await other.shows("Refused", other.findings);

  await other.field("Replicas").fill("4");
  await other.page.reload();
  await other.ready();
  assert.equal(await other.field("Replicas").inputValue(), "4", "the link must not come back over newer work");
});

editorTest("a version 1 link opens, and the work that it replaces can be had back", async (editor) => {
  await editor.paste(MINE);
  await editor.visit(SAMPLE_LINK);
  await editor.holds(SAMPLE_TEXT);
  await editor.shows("Refused", editor.findings);

  await editor.page.reload();
  await editor.restore("cache");
  await editor.holds(MINE);
  await editor.shows("Admitted", editor.findings);
});

editorTest("version 1 saved work loads, and an unreadable entry does no harm", async (editor) => {
  for (const [saved, name] of [
    [SAMPLE_SAVED, "shared"],
    ["{", "cache"],
  ]) {
    await editor.page.evaluate((json) => localStorage.setItem("memwarden.work.v1", json), saved);
    await editor.page.reload();
    await editor.ready();
    assert.equal(await editor.field("Name").inputValue(), name);
  }
});

editorTest("a damaged link says so and keeps the work", async (editor) => {
  const packed = (json) => `#v1.${deflateSync(json).toString("base64url")}`;
  await editor.paste(MINE);
  for (const [link, message] of [
    [SAMPLE_LINK.slice(0, -3), /link is damaged/],
    ["#%%%", /link is damaged/],
    [packed("[]"), /link is damaged/],
    [packed(JSON.stringify({ text: "a".repeat(5 << 20), settings: "" })), /link is damaged/],
    ["#v2.abc", /newer version/],
  ]) {
    await editor.visit(link);
    await editor.shows(message, editor.page.getByRole("alert"));
    await editor.button("Dismiss").click();
    await editor.holds(MINE);
  }
});

editorTest("without the wasm module the text can still be edited and saved", async (editor) => {
  await editor.paste(MINE);
  await editor.page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await editor.page.reload();
  await editor.shows("The WebAssembly module did not load");
  await editor.yaml.press("ControlOrMeta+End");
  await editor.page.keyboard.type("# more");
  assert.equal((await editor.download()).text, `${MINE}# more`);

  await editor.page.unrouteAll();
  await editor.button("Try again").click();
  await editor.shows("Admitted", editor.findings);
});

editorTest("without the wasm module a preset is added to the text, which may hold many documents", async (editor) => {
  const file = `${MINE}---\n${SAMPLE_TEXT}`;
  await editor.paste(file);
  await editor.page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await editor.page.reload();
  await editor.shows("The WebAssembly module did not load");
  await editor.choosePreset("TLS");
  await editor.shows("Added the TLS preset at the end.");
  assert.ok((await editor.text()).startsWith(`${file}---\n`));
});

editorTest("undo and redo bring back each text's own line endings", async (editor) => {
  const undo = editor.button("Undo", editor.page.getByRole("banner"));
  for (const opened of [SAMPLE_TEXT, MINE].map((text) => text.replaceAll("\n", "\r\n"))) {
    await editor.paste(MINE);
    await editor.open("windows.yaml", opened);
    await editor.holds(opened);
    await undo.click();
    await editor.holds(MINE);
    await editor.button("Redo").click();
    await editor.holds(opened);
    await undo.click();
  }
});

editorTest("a dropped file opens, and one that isn't text is refused", async (editor) => {
  const drop = async (name, bytes) => {
    const dataTransfer = await editor.page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      [name, [...bytes]],
    );
    await editor.yaml.dispatchEvent("drop", { dataTransfer });
  };
  await drop("windows.yaml", Buffer.from(`\ufeff${SAMPLE_TEXT}`, "utf16le"));
  await editor.holds(SAMPLE_TEXT);
  await drop("photo.png", [0x89, 0x50, 0xff]);
  await editor.shows("photo.png is not a UTF-8 or UTF-16 text file.");
  await editor.holds(SAMPLE_TEXT);
});

editorTest("an administrator's policy changes the verdict and survives a reload", async (editor) => {
  await editor.paste(MINE);
  await editor.applySettings("guardrails: {maxReplica: 1}");
  await editor.shows(/maxReplica\b/, editor.page.getByRole("dialog").getByRole("alert"));
  await editor.button("Cancel").click();

  const policy = "apiVersion: policies.kubewarden.io/v1\nkind: ClusterAdmissionPolicy\nspec:\n  settings:\n";
  await editor.applySettings(`${policy}    guardrails: {maxReplicas: 1}\n`);
  await editor.page.reload();
  await editor.shows("Refused", editor.findings);
  await editor.button("Custom policy").click();
  await editor.button("Use the defaults").click();
  await editor.shows("Admitted", editor.findings);
});

editorTest("a browser that won't store the work says so", async (editor) => {
  await editor.page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await editor.field("Replicas").fill("2");
  await editor.shows("won't store your work");

  await editor.choosePreset("TLS");
  await editor.shows("Loaded the TLS preset. What it replaced could not be stored");
  await editor.choosePreset("Minimal");
  await editor.shows("Loaded the Minimal preset.");
  await editor.shows("won't store your work");
});
