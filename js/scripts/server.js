import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/** Serves a folder on loopback, at the path `base`. Port 0 is any free one. */
export async function serve(folder, { port = 0, base = "/", headers = {} } = {}) {
  const server = createServer(async (request, response) => {
    try {
      // Parsing resolves `..`, and nothing is decoded afterwards, so the path stays in the folder.
      const { pathname } = new URL(request.url, "http://localhost");
      if (!pathname.startsWith(base)) throw new Error("outside the site");
      const file = pathname.slice(base.length) || "index.html";
      const body = await readFile(join(folder, file));
      response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream", ...headers });
      response.end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://localhost:${server.address().port}${base}`,
    close: () => server.close().closeAllConnections(),
  };
}
