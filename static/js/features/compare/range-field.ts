import type { SettingValue } from "../../api/types.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { parseNumber } from "../../lib/number-format.ts";
import type { SweepParameter } from "./parameters.ts";
import { MAX_VALUE_COUNT, sampleEvenly } from "./parameters.ts";
import type { SweepRange } from "./spec-builders.ts";

/**
 * Creates a parameter menu and an editor for the selected parameter's sweep values. Calls `onChange` with
 * each new range.
 */
export function createRangeField(
  {
    label,
    sections,
    range,
    count: valueCount,
    emptyLabel,
  }: {
    label: string;
    sections: { heading: string; parameters: SweepParameter[] }[];
    range: SweepRange | null;
    /** Number of values to suggest for a numeric parameter. */
    count: number;
    /** Label of the empty option. Omit it to require a parameter. */
    emptyLabel?: string;
  },
  onChange: (range: SweepRange | null) => void,
) {
  const parameters = sections.flatMap((section) => section.parameters);
  const optionGroups = sections.map(({ heading, parameters }) =>
    createElement(
      "optgroup",
      { label: heading },
      ...parameters.map((parameter) => createElement("option", { value: parameter.id }, parameter.label)),
    ),
  );
  const select = createElement(
    "select",
    { "aria-label": label, name: label },
    emptyLabel && createElement("option", { value: "" }, emptyLabel),
    ...optionGroups,
  );
  select.value = range?.parameter.id ?? "";
  select.onchange = () => {
    const parameter = parameters.find(({ id }) => id === select.value);
    onChange(
      parameter
        ? {
            parameter,
            values: sampleEvenly(parameter.values, parameter.isNumeric ? valueCount : MAX_VALUE_COUNT),
          }
        : null,
    );
  };
  const tip = range?.parameter.about ?? t("Vary a second setting too, and get a grid.");
  return createElement(
    "div",
    { class: "option" },
    createElement("label", { "data-tip": tip }, label, select),
    range &&
      (range.parameter.isNumeric ? createNumberListInput : createValueToggles)(range, (values) =>
        onChange({ ...range, values }),
      ),
  );
}

function createNumberListInput(
  { parameter, values }: SweepRange,
  onChange: (values: SettingValue[]) => void,
) {
  const valuesInput = createElement("input", {
    ...{ type: "text", name: `${parameter.id} values`, value: values.join(", "), autocomplete: "off" },
    "aria-label": t("Values of {setting}", { setting: parameter.label }),
    "data-tip": t("The values to try, separated by commas. Press Enter to run them."),
  });
  valuesInput.oninput = () => valuesInput.setCustomValidity("");
  valuesInput.onchange = () => {
    const tokens = valuesInput.value.normalize("NFKC").split(/[\s,;、]+/);
    const numbers = [...new Set(tokens.filter(Boolean).map((token) => parseNumber(token)))];
    if (numbers.every(Number.isFinite) && numbers.length > 1 && numbers.length <= MAX_VALUE_COUNT)
      return onChange(numbers);
    valuesInput.setCustomValidity(
      t("Enter 2 to {max} different numbers, separated by commas.", { max: MAX_VALUE_COUNT }),
    );
    valuesInput.reportValidity();
  };
  return valuesInput;
}

function createValueToggles({ parameter, values }: SweepRange, onChange: (values: SettingValue[]) => void) {
  const buttons = parameter.values.map((value) => {
    const isSelected = values.includes(value);
    const toggledValues = parameter.values.filter((candidate) =>
      candidate === value ? !isSelected : values.includes(candidate),
    );
    return createElement(
      "button",
      {
        ...{
          type: "button",
          name: `${parameter.id} ${value}`,
          "aria-pressed": String(isSelected),
          disabled: toggledValues.length < 2,
        },
        "data-tip": t("Put this value in the sweep, or leave it out."),
        onclick: () => onChange(toggledValues),
      },
      parameter.name(value),
    );
  });
  return createElement("div", { class: "tabs" }, ...buttons);
}
