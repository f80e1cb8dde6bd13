import { site } from "./paths.js";
import { serve } from "./server.js";

// Saved work belongs to an origin, so the same port is worth a try.
const { url } = await serve(site, { port: 8211 }).catch(() => serve(site));
console.log(`The editor is at ${url} (Ctrl-C stops it)`);
