import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH; `cargo xtask setup` says how to get it");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
