// A share link's fragment is `v1.` and the base64url of the zlib stream of the work's JSON.
// zlib's checksum tells a link that a chat program cut short from a whole one.

import { isWork, MAX_BYTES, type Work } from "./work";

const VERSION = "v1";

export async function encodeLink(work: Work): Promise<string> {
  const json = new Blob([JSON.stringify(work)]).stream();
  const packed = await new Response(json.pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function decodeLink(fragment: string): Promise<Work> {
  const [, version, payload = ""] = /^(v\d+)\.(.*)$/.exec(fragment) ?? [];
  if (version && version !== VERSION) {
    throw new Error("This link was made by a newer version of the editor.");
  }
  try {
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (char) => char.charCodeAt(0))]).stream();
    const json = packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(atMost(MAX_BYTES));
    const work: unknown = await new Response(json).json();
    if (!isWork(work)) throw new Error("it holds no manifest");
    return work;
  } catch (cause) {
    throw new Error("This link is damaged: part of it may have been cut off. Ask for it again.", { cause });
  }
}

/** A short link can unpack to gigabytes. */
function atMost(limit: number): TransformStream<Uint8Array, Uint8Array> {
  let seen = 0;
  return new TransformStream({
    transform(chunk, output) {
      seen += chunk.length;
      if (seen > limit) throw new RangeError("too large");
      output.enqueue(chunk);
    },
  });
}
