import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import axe from "axe-core";
import { js } from "../scripts/paths.js";
import { editorTest, manifest } from "./editor.js";

const FULL = await readFile(join(js, "tests/full.yaml"), "utf8");
const SCREENS = { desktop: { width: 1440, height: 900 }, phone: { width: 360, height: 740 } };

async function audit({ page }, state) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ preload: false, resultTypes: ["violations"] }));
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, [], state);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${state} is too wide`);
}

for (const colorScheme of ["light", "dark"]) {
  for (const [screen, viewport] of Object.entries(SCREENS)) {
    const check = async (editor) => {
      const show = async (view) => {
        if (screen === "phone") await editor.page.getByRole("navigation", { name: "Views" }).getByText(view).click();
      };
      await show("YAML");
      await editor.paste(FULL);
      for (const view of screen === "phone" ? ["Form", "Findings", "YAML"] : ["everything"]) {
        await show(view);
        await audit(editor, view);
      }
      await editor.paste("a: [");
      await audit(editor, "broken YAML");
      await editor.choosePreset("Minimal");
      await editor.page.getByRole("tab", { name: "Deployment" }).click();
      await editor.button("Presets").click();
      await audit(editor, "a child, a notice and the menu");
      await editor.page.keyboard.press("Escape");
      await editor.button("Policy").click();
      await audit(editor, "the settings");
    };
    editorTest(`axe finds nothing in the ${colorScheme} theme on a ${screen}`, check, { colorScheme, viewport });
  }
}

for (const width of [320, 360, 375]) {
  const check = async (editor) => {
    await editor.open("full.yaml", FULL);
    await editor.applySettings("guardrails: {maxReplicas: 3}");
    await editor.button("Presets").click();
    for (const part of [editor.button("Custom policy"), editor.page.locator("#presets")]) {
      const box = await part.boundingBox();
      assert.ok(box.x + box.width <= width, `${part} ends at ${box.x + box.width}`);
    }
    assert.equal(await editor.page.evaluate(() => document.documentElement.scrollWidth), width);
    const deepest = await editor.field("Item 1", editor.group("Values")).boundingBox();
    assert.ok(deepest.width >= 140, `a node affinity's value is ${deepest.width} px wide`);
  };
  const phone = { viewport: { width, height: 640 }, isMobile: true, hasTouch: true };
  editorTest(`the tools and the deepest field fit a touch screen of ${width} px`, check, phone);
}

editorTest("the chosen theme survives a reload", async (editor) => {
  const background = () => editor.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await editor.button("Use the dark theme").click();
  await editor.page.reload();
  await editor.button("Use the light theme").waitFor();
  assert.notEqual(await background(), light);
});

editorTest("the keyboard alone reaches the YAML, the tabs, a fix and the presets", async (editor) => {
  const { keyboard } = editor.page;
  const tabTo = async (target, key = "Tab") => {
    for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
      assert.ok(presses < 100, `${key} never reaches ${target}`);
      await keyboard.press(key);
    }
  };
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await keyboard.press("ControlOrMeta+a");
  await keyboard.insertText(manifest('  replicas: "2"\n'));
  await tabTo(editor.button("Apply safe fixes"));
  await keyboard.press("Enter");
  await editor.holds(manifest("  replicas: 2\n"));

  await tabTo(editor.page.getByRole("tab", { name: "Manifest" }), "Shift+Tab");
  await keyboard.press("ArrowRight");
  await editor.shows("maxMemoryMB", editor.page.getByRole("tabpanel", { name: "Defaulted" }));

  await tabTo(editor.button("Presets"), "Shift+Tab");
  await keyboard.press("Enter");
  await tabTo(editor.page.getByRole("button", { name: /^TLS/ }));
  await keyboard.press("Enter");
  await editor.shows("Loaded the TLS preset.");
});
