import { MAX_BYTES } from "./work";

/** Refuses what isn't text, since replacement characters would silently change the file. */
export async function readFile(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES / 2 ** 20} MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(`${file.name} is not a UTF-8 or UTF-16 text file.`, { cause });
  }
}

/** PowerShell's `>` writes UTF-16 with a byte order mark. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

export function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  link.download = `${name.replace(/[^\w.-]+/g, "-").slice(0, 100)}.yaml`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Returns false where the clipboard is refused or, as on plain HTTP, absent. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
