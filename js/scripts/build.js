// Builds dist/memwarden.tgz and dist/editor/ from the module and bindings that xtask left in build/.

import { execFileSync } from "node:child_process";
import { cp, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as esbuild from "esbuild";
import * as core from "#wasm";
import { build, js, root, site, tarball, tsc } from "./paths.js";
import { declarations } from "./types.js";

const wasm = join(build, "memwarden_bg.wasm");
const bundling = { absWorkingDir: js, bundle: true, format: "esm", logLevel: "warning" };

async function fillFolder(folder, files) {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const file of files) await cp(file, join(folder, basename(file)));
}

async function buildPackage() {
  const [source, staged] = [join(js, "package"), join(build, "package")];
  const generated = join(source, "generated.d.ts");
  core.initSync({ module: await readFile(wasm) });
  await writeFile(generated, await declarations(core));

  await fillFolder(staged, [wasm, generated, join(source, "README.md"), join(root, "LICENSE")]);
  const manifest = JSON.parse(await readFile(join(source, "manifest.json"), "utf8"));
  await writeFile(join(staged, "package.json"), JSON.stringify({ ...manifest, version: core.version() }, null, 2));
  await esbuild.build({ ...bundling, entryPoints: ["package/index.ts"], outdir: staged, target: "es2022" });
  execFileSync(process.execPath, [tsc, "--project", source], { stdio: "inherit" });

  const packed = execFileSync("npm", ["pack", "--silent"], { cwd: staged, encoding: "utf8" }).trim();
  await rename(join(staged, packed), tarball);
}

async function buildEditor() {
  await fillFolder(site, [wasm, join(js, "editor/index.html"), join(js, "editor/icon.svg")]);
  const { metafile } = await esbuild.build({
    ...bundling,
    entryPoints: { editor: "editor/main.tsx" },
    outdir: site,
    target: ["chrome123", "firefox128", "safari17.5"],
    loader: { ".yaml": "text", ".woff2": "file" },
    assetNames: "[name]",
    minify: true,
    metafile: true,
  });
  await writeFile(join(site, "licenses.txt"), await licenses(Object.keys(metafile.inputs)));
}

/** The bundled libraries and fonts ask that their notices travel with them. */
async function licenses(inputs) {
  const names = inputs.map((input) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(input)?.[1]).filter(Boolean);
  const notices = [...new Set(names)].sort().map(async (name) => {
    const folder = join(js, "node_modules", name);
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name}\n\n${await readFile(join(folder, file), "utf8")}`;
  });
  return (await Promise.all(notices)).join(`\n${"-".repeat(80)}\n`);
}

await mkdir(join(root, "dist"), { recursive: true });
await buildEditor();
await buildPackage();
