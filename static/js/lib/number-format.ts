/** Formats a number of any magnitude with about three significant digits. */
export function formatNumber(value: number | null | undefined) {
  if (value == null) return "–";
  const magnitude = Math.abs(value);
  const isFixedPoint = magnitude === 0 || (magnitude >= 0.001 && magnitude < 10000);
  const decimals = magnitude < 0.01 && magnitude > 0 ? 4 : magnitude < 10 ? 3 : magnitude < 1000 ? 1 : 0;
  return (isFixedPoint ? value.toFixed(decimals) : value.toExponential(1))
    .replace("+", "")
    .replaceAll("-", "−");
}

/** Formats a number with `digits` significant digits and no trailing zeros, as for an axis label. */
export function formatShort(value: number, digits = 2) {
  const rounded = Number(value.toPrecision(digits));
  const isFixedPoint = rounded === 0 || (Math.abs(rounded) >= 0.001 && Math.abs(rounded) < 100000);
  return (isFixedPoint ? String(rounded) : rounded.toExponential()).replace("+", "").replaceAll("-", "−");
}

/** Formats a number with four significant digits and thousands separators: 387,100. */
export function formatWithSeparators(value: number) {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e15 || magnitude < 1e-6) return formatShort(value, 4);
  return value.toLocaleString("en", { maximumSignificantDigits: 4 }).replace("-", "−");
}

export function formatPercent(fraction: number | null | undefined, decimals = 1) {
  return fraction == null ? "–" : `${(fraction * 100).toFixed(decimals)}%`;
}

/** Returns [minimum, maximum]. */
export function getMinMax(values: Iterable<number>) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

/** Returns round tick values from `low` to `high`, with at most `count` intervals. */
export function computeTicks(low: number, high: number, count = 6) {
  const minStep = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= minStep) ?? 10);
  const firstMultiple = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - firstMultiple + 1 },
    (_, index) => (firstMultiple + index) * step,
  );
}

/** Parses user input as a number. Returns NaN if it is invalid. */
export function parseNumber(rawInput: string, parse: (text: string) => number = Number) {
  // Accept full-width digits (Chinese input methods), a decimal comma, and the minus sign − that this page
  // displays.
  const text = rawInput
    .normalize("NFKC")
    .trim()
    .replaceAll("−", "-")
    .replace(/。|,(?!\d{3}$)|(?<=^[+-]?0),/, ".");
  return /\d/.test(text) ? parse(text) : Number.NaN;
}

export const isAccuracy = (metric: string) => metric.endsWith("accuracy");
