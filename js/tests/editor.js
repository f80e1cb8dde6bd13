// Opens the built editor as a user gets it: in Chromium, under a sub-path and a strict policy.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch } from "../scripts/chromium.js";
import { site } from "../scripts/paths.js";
import { serve } from "../scripts/server.js";

const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'";
const PATIENCE_MS = 60_000;

let browser;
let server;

before(async () => {
  server = await serve(site, { base: "/tools/memwarden/", headers: { "content-security-policy": POLICY } });
  browser = await launch();
});

after(async () => {
  await browser?.close();
  server?.close();
});

export function manifest(spec, name = "cache") {
  return `apiVersion: memcached.c5c3.io/v1beta1\nkind: Memcached\nmetadata:\n  name: ${name}\nspec:\n${spec}`;
}

/** Repeats an assertion until it holds. */
export async function eventually(assertion) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(50);
    }
  }
}

/** Runs in the page, so that on a busy machine a notice doesn't expire before the test reads it. */
function stopLongTimers() {
  const start = window.setTimeout;
  window.setTimeout = (run, delay, ...rest) => (delay >= 10_000 ? 0 : start(run, delay, ...rest));
}

class Editor {
  constructor(page) {
    this.page = page;
    this.form = page.getByRole("region", { name: "Form" });
    this.findings = page.getByRole("region", { name: "Findings" });
    this.yaml = page.getByRole("textbox", { name: "Manifest" });
  }

  async visit(fragment = "") {
    await this.page.goto(server.url + fragment);
  }

  async ready() {
    await this.page.locator(".badge").waitFor({ state: "attached" });
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  field(label, within = this.form) {
    return within.getByLabel(label, { exact: true }).and(this.page.locator("input, textarea, select"));
  }

  group(name, within = this.form) {
    return within.getByRole("group", { name, exact: true });
  }

  /** Waits for an element with this text. */
  shows(text, within = this.page) {
    return within.getByText(text).first().waitFor();
  }

  async paste(text) {
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.yaml.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.holds(text);
  }

  async choosePreset(name) {
    await this.button("Presets").click();
    await this.page.locator("#presets").getByText(name, { exact: true }).click();
  }

  /** The entries under "Previous work", once the menu is open. */
  async openPrevious() {
    await this.button("Presets").click();
    return this.group("Previous work", this.page).locator("b");
  }

  async restore(name) {
    await (await this.openPrevious()).getByText(name, { exact: true }).click();
  }

  /** Another tab of the same browser, at the site. */
  async newTab(fragment) {
    const tab = new Editor(await this.page.context().newPage());
    await tab.visit(fragment);
    await tab.ready();
    return tab;
  }

  async applySettings(text) {
    await this.page.getByRole("button", { name: /^(Custom p|P)olicy$/ }).click();
    await this.page.getByRole("textbox", { name: "Settings" }).fill(text);
    await this.button("Apply").click();
  }

  open(name, text) {
    const file = { name, mimeType: "text/yaml", buffer: Buffer.from(text) };
    return this.page.locator("input[type=file]").setInputFiles(file);
  }

  /** The whole manifest. The page holds only the lines in view, so this reads what was saved. */
  text() {
    return this.page.evaluate(() => JSON.parse(sessionStorage.getItem("memwarden.work.v1"))?.text);
  }

  holds(text) {
    return eventually(async () => assert.equal(await this.text(), text));
  }

  async download() {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button("Download").click()]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/**
 * A test with a fresh browser profile. It also fails on an uncaught error, a breach of the policy,
 * or a request that leaves the site. `body` gets the loaded editor, and a function to make another,
 * which has not visited the site yet.
 */
export function editorTest(name, body, options = {}) {
  test(name, async (t) => {
    const faults = [];
    const newEditor = async () => {
      const permissions = ["clipboard-read", "clipboard-write"];
      const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, permissions, ...options });
      t.after(() => context.close());
      context.setDefaultTimeout(PATIENCE_MS);
      await context.addInitScript(stopLongTimers);
      context.on("weberror", (fault) => faults.push(fault.error().stack));
      context.on(
        "console",
        (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
      );
      context.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
      return new Editor(await context.newPage());
    };
    const editor = await newEditor();
    await editor.visit();
    await editor.ready();
    await body(editor, newEditor);
    assert.deepEqual(faults, []);
  });
}
