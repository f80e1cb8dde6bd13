import { join } from "node:path";

export const js = join(import.meta.dirname, "..");
export const root = join(js, "..");
export const build = join(js, "build");
export const site = join(root, "dist/editor");
export const tarball = join(root, "dist/memwarden.tgz");
export const tsc = join(js, "node_modules/typescript/bin/tsc");
