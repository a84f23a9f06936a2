/** The diagram's unit cards and weight labels. Each shows a value once the walkthrough has computed it. */

import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { isJsonEqual } from "../../state/url-codec.ts";
import { formatSignificant, getQuantities, getWeightQuantities, renderMath } from "./notation.ts";
import type { Quantity, Trace, Walkthrough, WeightIndex } from "./types.ts";

/** Returns factories for unit cards and weight labels. A `compact` card fits only one number. */
export function createCardFactory(trace: Trace, walkthrough: Walkthrough, compact: boolean) {
  const { getQuantity, y, L } = getQuantities(trace);
  const digitCount = compact ? 3 : 4;

  function createEntry(symbol: string, quantity: Quantity, pass: string) {
    const isKnown = walkthrough.isKnown(quantity);
    const value = isKnown
      ? formatSignificant(quantity.value, Math.max(2, digitCount - countExtraLeadingZeros(quantity.value)))
      : "?";
    return createElement(
      "span",
      { class: `entry ${isKnown ? pass : "unknown"}` },
      symbol && renderMath(symbol),
      createElement("b", {}, value),
    );
  }

  const createCard = (name: Node | string, ...entries: Node[]) =>
    createElement(
      "button",
      { type: "button", class: "card" },
      createElement("span", { class: compact ? "visually-hidden" : "title" }, name),
      ...entries,
    );

  return {
    /**
     * Creates the card of unit `i` in layer `k`, which is 0 for the inputs, and one past the output layer for
     * the loss.
     */
    createUnitCard(k: number, i: number) {
      if (k > trace.layers.length)
        return createCard(renderMath("L"), createEntry(compact ? "L" : "", L, "forward"));
      const h = getQuantity("h", k, i);
      if (k === 0) return createCard(renderMath(h.name), createEntry("", h, "forward"));
      const [value, delta] = [
        createEntry(h.name[0], h, "forward"),
        createEntry("δ", getQuantity("delta", k, i), "backward"),
      ];
      if (compact)
        return createCard(
          renderMath(h.name),
          walkthrough.isKnown(getQuantity("delta", k, i)) ? delta : value,
        );
      const target =
        k === trace.layers.length && t("target {value}", { value: formatSignificant(y(i).value, 3) });
      return createCard(
        target || renderMath(h.name),
        createEntry("a", getQuantity("a", k, i), "forward"),
        value,
        delta,
      );
    },

    /** Creates a label with a weight's value above its gradient. */
    createWeightLabel(weightIndex: WeightIndex) {
      const { weight, gradient } = getWeightQuantities(trace, weightIndex);
      const isSelected = isJsonEqual(weightIndex, trace.setup.weight);
      const isBias = weightIndex.column === null;
      return createElement(
        "button",
        { type: "button", class: isBias ? "weight bias" : "weight", "aria-pressed": String(isSelected) },
        createElement("span", { class: "visually-hidden" }, `${weight.name} `),
        createElement("span", {}, isBias && renderMath("b "), formatSignificant(weight.value, 3)),
        !isBias &&
          walkthrough.isKnown(gradient) &&
          createElement("span", { class: "backward" }, formatSignificant(gradient.value, 2)),
      );
    },
  };
}

/** Returns how many significant digits to drop, to make space for a small value's leading zeros. */
const countExtraLeadingZeros = (value: number) =>
  [0.01, 0.001].filter((bound) => Math.abs(value) < bound).length;
