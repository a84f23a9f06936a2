import assert from "node:assert/strict";
import { test } from "node:test";
import {
  computeTicks,
  formatNumber,
  formatPercent,
  formatShort,
  formatWithSeparators,
  getMinMax,
  parseNumber,
} from "../../static/js/lib/number-format.ts";

const TYPED_NUMBERS: [string, number][] = [
  ["−0.5", -0.5],
  ["-0,125", -0.125],
  ["１。５", 1.5],
  [" 2,5 ", 2.5],
  ["1e−3", 0.001],
  ["1,000", Number.NaN],
  ["", Number.NaN],
];

for (const [input, expected] of TYPED_NUMBERS) {
  test(`the input "${input}" parses as ${expected}`, () => assert.equal(parseNumber(input), expected));
}

test("a value is formatted to about three significant digits at any magnitude", () => {
  const actual = [0, 0.00123, -0.5, 12.34, 1234.4, 123456, 1e-5].map(formatNumber);
  assert.deepEqual(actual, ["0.000", "0.0012", "−0.500", "12.3", "1234", "1.2e5", "1.0e−5"]);
});

test("a missing value is formatted as a dash, never as zero", () => {
  assert.deepEqual([formatNumber(null), formatNumber(undefined), formatPercent(null)], ["–", "–", "–"]);
});

test("axis labels drop trailing zeros, and table cells have thousands separators", () => {
  assert.deepEqual(
    [formatShort(0.5), formatShort(-1e6), formatWithSeparators(387123)],
    ["0.5", "−1e6", "387,100"],
  );
});

test("ticks are multiples of 1, 2 or 5 times a power of ten within the range", () => {
  assert.deepEqual(computeTicks(-3, 9), [-2, 0, 2, 4, 6, 8]);
  assert.deepEqual(computeTicks(1, 260), [50, 100, 150, 200, 250]);
});

test("the extent of a series ignores NaN", () => {
  assert.deepEqual(getMinMax([2, Number.NaN, -1]), [-1, 2]);
});
