import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { isJsonEqual } from "../../state/url-codec.ts";
import type { Axis } from "./presets.ts";
import type { ConvolutionStore } from "./state.ts";

/** Renders ⌊numerator / denominator⌋ + 1. */
function renderFormula(numerator: string, denominator: string | number) {
  const fraction = [
    createElement("span", {}, numerator),
    createElement("span", { class: "visually-hidden" }, " / "),
    createElement("span", {}, String(denominator)),
  ];
  return createElement(
    "span",
    { class: "output-size-formula" },
    createElement("span", { class: "floor" }, ...fraction),
    " + 1",
  );
}

function renderCalculation({ input, window, padding, stride, output }: Axis) {
  const substituted = renderFormula(`${input} − ${window} + 2·${padding}`, stride);
  return createElement(
    "p",
    {},
    renderFormula("W − F + 2P", "S"),
    " = ",
    substituted,
    " = ",
    createElement("strong", {}, String(output)),
  );
}

/** Shows the output size formula with its values, and whether the window fits evenly. */
export function mountOutputSize(root: HTMLElement, store: ConvolutionStore) {
  store.watch(["response"], ({ axes, parameters, multiply_adds }) => {
    /** Identical axes share one formula. */
    const distinctAxes: Axis[] = isJsonEqual(axes[0], axes[1]) ? [axes[0]] : axes;
    const unevenAxis = distinctAxes.find(({ unread }) => unread);
    const fitElement = queryRequired(root, ".fit");
    queryRequired(root, ".formulas").replaceChildren(...distinctAxes.map(renderCalculation));
    fitElement.classList.toggle("uneven", Boolean(unevenAxis));
    fitElement.textContent = unevenAxis
      ? t(
          "The kernel does not fit evenly: {room} ÷ {stride} leaves {unread}. The hatched edge is never read. Change the stride or the padding.",
          unevenAxis,
        )
      : t("The kernel fits evenly: its last position touches the far edge.");
    queryRequired(root, ".cost").textContent = parameters
      ? t("{parameters} weights, used in {count} multiplications.", {
          parameters,
          count: multiply_adds.toLocaleString("en"),
        })
      : t("Pooling has no weights to learn.");
  });
}
