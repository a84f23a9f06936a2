/** Usage: node run-in-runtime.ts MANIFEST_PATH SCRIPT_PATH. The manifest's URLs are local paths. */

import { readFileSync } from "node:fs";
import { loadRuntime } from "../../static/js/engine/runtime.ts";

const [manifest, script] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
globalThis.fetch = async (path) => new Response(readFileSync(String(path)));
try {
  const pyodide = await loadRuntime(JSON.parse(manifest));
  await pyodide.runPythonAsync(script);
} catch (error) {
  // An uncaught error would also print the minified line of Pyodide that threw it.
  console.error(String(error));
  process.exitCode = 1;
}
