/** Generates TypeScript types from the server's OpenAPI document. Only tsc reads them; the bundler does not. */

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { join } from "node:path";

const OUTPUT_DIRECTORY = "static/generated";
const PYTHON = process.platform === "win32" ? ".venv/Scripts/python.exe" : ".venv/bin/python";

// openapi-typescript needs the JavaScript compiler API, which TypeScript 7 does not have.
registerHooks({
  resolve: (specifier, context, resolveNext) =>
    resolveNext(specifier === "typescript" ? "typescript-compiler-api" : specifier, context),
});
const { default: generateTypes, astToString } = await import("openapi-typescript");

process.chdir(join(import.meta.dirname, ".."));
const document = execFileSync(PYTHON, ["scripts/print_openapi.py"], {
  encoding: "utf8",
  maxBuffer: Infinity,
});
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
// A field with a default is always present in a response, but optional in a request.
for (const [filename, defaultNonNullable] of [
  ["responses.ts", true],
  ["requests.ts", false],
] as const) {
  const types = await generateTypes(JSON.parse(document), { emptyObjectsUnknown: true, defaultNonNullable });
  writeFileSync(join(OUTPUT_DIRECTORY, filename), astToString(types));
}
