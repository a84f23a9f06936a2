import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import type { Spec } from "../../static/js/api/types.ts";
import { decodeFragment, encodeFragment, withLinkVersion } from "../../static/js/state/url-codec.ts";

/** Passes through the URL parser, which percent-encodes some characters of a fragment. */
function roundTrip(spec: Spec) {
  return decodeFragment(new URL(`#${encodeFragment(spec)}`, "http://localhost").hash.slice(1));
}

test("a spec with reserved characters and extreme numbers survives a round trip", () => {
  const spec = {
    a: { "0.weight": [[1e-8, -2e21]], b: null, c: "true", d: '名 &=#%("x")\\' },
    e: [],
    f: false,
  };
  assert.deepEqual(roundTrip(spec), spec);
});

test("any JSON value survives a round trip", () => {
  const character = fc.oneof(
    fc.string({ unit: "binary", maxLength: 1 }),
    fc.constantFrom(...'()[]{}&=#%"\\,: etrunl'),
  );
  const value = fc.jsonValue({ stringUnit: character, maxDepth: 3 }).filter((json) => json !== null);
  const specs = fc.dictionary(fc.constantFrom("data", "layers", "seed"), value);
  const property = fc.property(specs, (spec) =>
    assert.deepEqual(roundTrip(spec), JSON.parse(JSON.stringify(spec))),
  );
  fc.assert(property, { seed: 0, numRuns: 500 });
});

test("a fragment omits the kind and null fields, and ends with scalar fields", () => {
  const spec = { kind: "network", seed: 0, target: null, data: { name: "xor" } };
  assert.equal(encodeFragment(spec), "data=(name:xor)&seed=0");
});

test("fields that all runs of a comparison share are written once", () => {
  const spec = { runs: [1, 2].map((seed) => ({ data: { name: "xor" }, seed })) };
  assert.equal(encodeFragment(spec), "each=(data:(name:xor))&runs=[(seed:1),(seed:2)]");
  assert.deepEqual(roundTrip(spec), spec);
});

test("a truncated fragment throws", () => {
  assert.throws(() => decodeFragment("data=(name:xor"), SyntaxError);
});

test("a fragment without a version has version 1", () => {
  assert.deepEqual([withLinkVersion({}), withLinkVersion({ version: 2 })], [{ version: 1 }, { version: 2 }]);
});
