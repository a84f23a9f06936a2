/**
 * Encodes a spec as a URL fragment that is short enough to read and edit:
 *
 * `data=(name:spiral,size:500)&layers=[(type:dense,units:8),(type:tanh)]&seed=0`
 *
 * Each value is JSON with parentheses for braces, and no quotes around identifiers. The page implies `kind`.
 * Fields shared by all runs of a comparison appear once: `each=(data:(name:xor))&runs=[(seed:1),(seed:2)]`.
 */

import type { Spec } from "../api/types.ts";

const JSON_STRING_PATTERN = /"(?:\\.|[^"\\])*"/.source;
const BARE_WORD_PATTERN = /^(?!(true|false|null)$)[a-z_]\w*$/i;

export function encodeFragment(spec: Spec) {
  return (
    Object.entries(spec.runs ? extractSharedFields(spec) : spec)
      .map(([name, value]) => [name, JSON.stringify(value ?? null)])
      .filter(([name, json]) => name !== "kind" && json !== "null")
      // Scalars go last, because chat apps strip a closing bracket from the end of a link.
      .sort(([, a], [, b]) => Number(/^[[{]/.test(b)) - Number(/^[[{]/.test(a)))
      .map(
        ([name, json]) =>
          `${name}=${json.replace(new RegExp(`${JSON_STRING_PATTERN}|[{}]`, "g"), encodeToken)}`,
      )
      .join("&")
  );
}

/** Parses a URL fragment. Throws if it is malformed. */
export function decodeFragment(fragment: string): Spec {
  const fields = fragment.split("&").filter(Boolean);
  const { each: sharedFields, ...spec } = Object.fromEntries(
    fields.map((field) => {
      const [name, text = ""] = decodeURIComponent(field).split(/=(.*)/s);
      return [
        name,
        JSON.parse(text.replace(new RegExp(`${JSON_STRING_PATTERN}|[()]|\\b[a-z_]\\w*`, "gi"), decodeToken)),
      ];
    }),
  );
  return sharedFields ? { ...spec, runs: spec.runs.map((run: Spec) => ({ ...sharedFields, ...run })) } : spec;
}

/** Returns `spec` with a `version`. A link without one has format 1, which the server migrates. */
export function withLinkVersion(spec: Spec): Spec {
  return { ...spec, version: spec.version ?? 1 };
}

/** Whether a URL fragment describes a comparison. */
export function isComparisonLink(hash: string) {
  return /[#&]runs=/.test(hash);
}

function extractSharedFields({ runs, ...rest }: Spec): Spec {
  const isShared = (name: string) => new Set(runs.map((run: Spec) => JSON.stringify(run[name]))).size === 1;
  const selectFields = (run: Spec, shared: boolean) =>
    Object.fromEntries(
      // `kind` goes first, so that the client and the server, whose key orders differ, produce the same link.
      Object.entries({ kind: run.kind, ...run }).filter(
        ([name, value]) => value != null && isShared(name) === shared,
      ),
    );
  return {
    each: selectFields(runs[0], true),
    runs: runs.map((run: Spec) => selectFields(run, false)),
    ...rest,
  };
}

function encodeToken(token: string) {
  const word = token.slice(1, -1);
  return { "{": "(", "}": ")" }[token] ?? (BARE_WORD_PATTERN.test(word) ? word : encodeURIComponent(token));
}

function decodeToken(token: string) {
  return BARE_WORD_PATTERN.test(token) ? `"${token}"` : ({ "(": "{", ")": "}" }[token] ?? token);
}

/** Compares two values by their JSON serialization, so key order matters. */
export const isJsonEqual = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
