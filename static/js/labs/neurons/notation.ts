/** Formats numbers and weighted sums in mathematical notation. */

import { t } from "../../lib/i18n.ts";
import { formatShort } from "../../lib/number-format.ts";

export const GATE_LABELS: Record<string, string> = {
  NOT: t("NOT"),
  AND: t("AND"),
  OR: t("OR"),
  NAND: t("NAND"),
  NOR: t("NOR"),
  XOR: t("XOR"),
  XNOR: t("XNOR"),
  MAJORITY: t("Majority"),
};

/** @param index zero-based */
export const formatInputName = (index: number) => `x${"₁₂₃₄"[index]}`;

export const formatRounded = (value: number) => formatShort(Number(value.toFixed(2)), 6);

export const formatSigned = (value: number) =>
  value > 0 ? `+${formatRounded(value)}` : formatRounded(value);

export const formatTuple = (values: number[]) => `(${values.map(formatRounded).join(", ")})`;

/** Returns text such as "2x₁ − x₂ + 1". */
export function formatWeightedSum(
  weights: number[],
  bias: number,
  names = weights.map((_, index) => formatInputName(index)),
) {
  const terms = [...weights, bias].flatMap((coefficient, index) => {
    const [magnitude, name = ""] = [formatRounded(Math.abs(coefficient)), names[index]];
    return magnitude === "0"
      ? []
      : `${coefficient < 0 ? "−" : "+"} ${magnitude === "1" && name ? "" : magnitude}${name}`;
  });
  return terms.join(" ").replace(/^\+ /, "").replace(/^− /, "−") || "0";
}
