import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { site } from "./paths.js";

export const TARGET_KB = 700;

/** Every file of the site, each gzipped as a server would. */
export async function siteKilobytes() {
  const files = await Promise.all((await readdir(site)).map((name) => readFile(join(site, name))));
  return files.reduce((sum, file) => sum + gzipSync(file).length, 0) / 1000;
}
