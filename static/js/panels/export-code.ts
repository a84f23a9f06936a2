/** Exports the current configuration as a program that reproduces the run. */

import type { Spec } from "../api/types.ts";

const API_KEY_VARIABLE = "GLASSNET_KEY";

type ExportRequest = { origin: string; spec: Spec; epochs: number; needsKey: boolean };

export function toCurlCommand({ origin, spec, epochs, needsKey }: ExportRequest) {
  // Escape single quotes, so that no value can terminate the shell string.
  const body = JSON.stringify(spec).replaceAll("'", "\\u0027");
  return [
    `curl '${origin}/api/runs?epochs=${epochs}'`,
    ...(needsKey ? [`-H "Authorization: Bearer $${API_KEY_VARIABLE}"`] : []),
    "-H 'Content-Type: application/json'",
    `-d '${body}'`,
  ].join(" \\\n  ");
}

export function toPythonScript({ origin, spec, epochs, needsKey }: ExportRequest) {
  const headers = needsKey
    ? `, headers={"Authorization": "Bearer " + os.environ["${API_KEY_VARIABLE}"]}`
    : "";
  const fields = Object.entries(spec).filter(([, value]) => value !== null);
  return `${needsKey ? "import os\n\n" : ""}import httpx

spec = {
${fields.map(([name, value]) => `    "${name}": ${toPythonLiteral(value)},`).join("\n")}
}

api = httpx.Client(base_url="${origin}/api"${headers}, timeout=None)
run = api.post("/runs", params={"epochs": ${epochs}}, json=spec).raise_for_status().json()
print(run["metrics"])
`;
}

/** Serializes a JSON value as a Python literal. */
function toPythonLiteral(value: unknown) {
  const replacements: Record<string, string> = {
    true: "True",
    false: "False",
    null: "None",
    ",": ", ",
    ":": ": ",
  };
  return JSON.stringify(value).replace(
    /"(?:\\.|[^"\\])*"|true|false|null|[,:]/g,
    (token) => replacements[token] ?? token,
  );
}
