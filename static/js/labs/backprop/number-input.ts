/** Text inputs for numbers. */

import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { parseNumber } from "../../lib/number-format.ts";

/** Creates an input that calls `onChange` with each valid number. */
export function createNumberInput(ariaLabel: string, onChange: (value: number) => void) {
  const input = createElement("input", { type: "text", autocomplete: "off", "aria-label": ariaLabel });
  input.onfocus = () => input.select();
  input.oninput = () => input.setCustomValidity("");
  input.onchange = () => {
    const value = parseNumber(input.value);
    if (Number.isFinite(value)) return onChange(value);
    input.setCustomValidity(t("Enter a number, such as −0.5."));
    input.reportValidity();
  };
  return input;
}

export function setInputValue(input: HTMLInputElement, value: number) {
  input.value = String(Number(value.toPrecision(6)));
  input.setCustomValidity("");
  if (input === document.activeElement) input.select();
}
