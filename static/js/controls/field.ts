import type { Setting, SettingValue, Spec } from "../api/types.ts";
import { createElement } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { parseNumber } from "../lib/number-format.ts";
import { computeSliderValues, findNearestIndex } from "./slider-steps.ts";

/** A form element that displays one part of a spec. */
export type Control = { element: HTMLElement; show(spec: Spec): void };

export type Input<Value = SettingValue> = {
  element: HTMLElement;
  show(value: Value | null | undefined): void;
};
type ChangeHandler<Value> = (value: Value) => void;
type NumberNotation = { format(value: number): string; parse(text: string): number };

/** Display labels for spec values. Any other value is displayed as is. */
export const CHOICE_LABELS: Record<string, string> = {
  cross_entropy: t("Cross-entropy"),
  squared: t("Squared error"),
  linear: t("Linear"),
  sigmoid: "Sigmoid",
  softmax: "Softmax",
};

const DECIMAL_NOTATION: NumberNotation = {
  format: (value) => (value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential() : String(value)),
  parse: Number,
};
const PERCENT_NOTATION: NumberNotation = {
  format: (value) => `${Number((100 * value).toPrecision(12))}%`,
  parse: (text) => Number(text.replace("%", "")) / 100,
};

let fieldCount = 0;

/**
 * Creates the labeled input for a catalog setting's type. The input is not bound to a spec.
 * `Value` must match `setting.type`, which is known only at run time.
 */
export function createInput<Value extends SettingValue>(
  setting: Setting,
  handler: ChangeHandler<Value>,
): Input {
  const onChange = handler as ChangeHandler<SettingValue>;
  if (setting.type === "boolean") return createCheckbox(setting, onChange);
  if (setting.type !== "choice") return createNumberField(setting, onChange);
  const choices = (setting.choices ?? []).map((name) => ({
    name,
    label: CHOICE_LABELS[String(name)] ?? String(name),
  }));
  return createSelect(setting, choices, onChange);
}

export function createSelect<Value extends SettingValue>(
  heading: { label: string; about: string },
  choices: { name: Value; label: string; about?: string }[],
  onChange: ChangeHandler<Value>,
): Input {
  const options = choices.map(({ name, label, about }) =>
    createElement("option", { value: String(name), title: about }, label),
  );
  const select = createElement("select", {}, ...options);
  select.onchange = () => onChange(choices[select.selectedIndex].name);
  return {
    element: createFieldRow(heading, select),
    show(value) {
      // Reassigning the same value would disturb an open dropdown.
      if (value != null && select.value !== String(value)) select.value = String(value);
    },
  };
}

function createCheckbox(setting: Setting, onChange: ChangeHandler<boolean>): Input<boolean> {
  const checkbox = createElement("input", { type: "checkbox" });
  checkbox.onchange = () => onChange(checkbox.checked);
  return {
    element: createFieldRow(setting, checkbox),
    show(value) {
      checkbox.checked = Boolean(value);
    },
  };
}

/** Creates a slider over the typical range, and a text input that accepts any valid value. */
function createNumberField(setting: Setting, onChange: ChangeHandler<number>): Input<number> {
  const sliderValues = computeSliderValues(setting);
  const { format, parse } = setting.name.endsWith("_share") ? PERCENT_NOTATION : DECIMAL_NOTATION;
  const textInput = createElement("input", {
    type: "text",
    class: "value",
    autocomplete: "off",
    spellcheck: "false",
  });
  const slider = createElement("input", {
    type: "range",
    max: sliderValues.length - 1,
    "aria-label": setting.label,
  });
  const errorElement = createElement("p", { class: "error-message", role: "alert", hidden: true });
  let displayedValue: number | null | undefined;

  function show(value: number | null | undefined) {
    displayedValue = value;
    textInput.value = slider.ariaValueText = value == null ? "" : format(value);
    slider.valueAsNumber = findNearestIndex(sliderValues, value ?? 0);
    slider.style.setProperty("--filled", String(slider.valueAsNumber / (sliderValues.length - 1)));
    showError("");
  }

  function showError(text: string) {
    errorElement.textContent = text;
    errorElement.hidden = !text;
    textInput.ariaInvalid = String(Boolean(text));
  }

  function commitValue(value: number) {
    show(value);
    onChange(value);
  }

  slider.oninput = () => commitValue(sliderValues[slider.valueAsNumber]);
  textInput.onfocus = () => textInput.select();
  textInput.onchange = () => {
    const value = parseNumber(textInput.value, parse);
    if (isValidValue(setting, value)) return commitValue(value);
    show(displayedValue);
    showError(describeValidRange(setting, format));
  };

  const element = createFieldRow(setting, textInput);
  element.append(sliderValues.length ? slider : "", errorElement);
  return { element, show: (value) => void (value === displayedValue || show(value)) };
}

function isValidValue({ type, min = -Infinity, max = Infinity }: Setting, value: number) {
  const hasValidType = type === "integer" ? Number.isInteger(value) : Number.isFinite(value);
  return hasValidType && value >= (min ?? value) && value <= (max ?? value);
}

function describeValidRange({ type, min, max }: Setting, format: NumberNotation["format"]) {
  const limits = { min: min == null ? "−∞" : format(min), max: max == null ? "∞" : format(max) };
  if (type === "integer") return t("Enter an integer from {min} to {max}.", limits);
  return t("Enter a number from {min} to {max}.", limits);
}

function createFieldRow({ label, about }: { label: string; about: string }, control: HTMLElement) {
  control.id = `field-${++fieldCount}`;
  return createElement(
    "div",
    { class: "field", "data-tip": about },
    createElement("label", { class: "name", for: control.id }, label),
    control,
  );
}
