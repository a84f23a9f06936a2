/** A column header of the table preview: the column's name, inferred type and role. */

import { createElement } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import type { Column } from "./column-picker.ts";

export type ColumnOverride = { type?: string; missing?: string[] };

const TYPE_NAMES: Record<string, string> = {
  number: t("Number"),
  category: t("Category"),
  date: t("Date"),
  text: t("Text"),
};

/** Whether the column can be an input or the target. */
export function isUsable({ type, distinct: distinctCount, levels }: Column) {
  return distinctCount > 0 && (type === "number" || type === "date" || levels.length > 0);
}

export function createColumnHeader(
  column: Column,
  {
    onTarget,
    onInput,
    onOverride,
  }: {
    onTarget: () => void;
    onInput: () => void;
    /** Provided only while the page still holds the file. */
    onOverride?: (override: ColumnOverride) => void;
  },
) {
  const value = column.name;
  const roleInputs = [
    createElement(
      "label",
      {},
      createElement("input", { type: "radio", name: "target", value, onchange: onTarget }),
      t("Target"),
    ),
    createElement(
      "label",
      {},
      createElement("input", { type: "checkbox", value, onchange: onInput }),
      t("Input"),
    ),
  ];
  return createElement(
    "th",
    { scope: "col" },
    createElement("strong", { title: value }, value),
    createElement("span", { class: "note" }, describeColumn(column)),
    createElement(
      "div",
      { role: "group", "aria-label": value },
      ...(isUsable(column) ? roleInputs : [t("cannot be used")]),
    ),
    onOverride && createOverrideFields(column, onOverride),
  );
}

function createOverrideFields(
  { name, type, markers }: Column,
  onOverride: (override: ColumnOverride) => void,
) {
  const options = Object.entries(TYPE_NAMES).map(([value, label]) =>
    createElement("option", { value, selected: value === type }, label),
  );
  const typeSelect = createElement("select", { "aria-label": t("Type of {name}", { name }) }, ...options);
  typeSelect.onchange = () => onOverride({ type: typeSelect.value });
  const markerInput = createElement("input", {
    type: "text",
    size: 9,
    value: markers.join("; "),
    placeholder: t("NA marker"),
    "aria-label": t("Missing-value markers of {name}", { name }),
    "data-tip": t("The cells that mean a missing value, with semicolons between them."),
  });
  markerInput.onchange = () => {
    const missing = markerInput.value.split(/[;；]|, /).map((marker) => marker.trim());
    onOverride({ missing: missing.filter(Boolean) });
  };
  return createElement("div", { class: "overrides" }, typeSelect, markerInput);
}

function describeColumn({ type, distinct: distinctCount, gaps: missingCount, is_id, unit }: Column) {
  const descriptions: Record<string, string> = {
    number: unit ? t("numbers in {unit}", { unit }) : t("numbers"),
    category: t("{count} categories", { count: distinctCount.toLocaleString(language) }),
    date: t("dates"),
    text: t("free text"),
  };
  const missing = missingCount > 0 && t("{count} missing", { count: missingCount.toLocaleString(language) });
  return [is_id ? t("an id") : descriptions[type], missing].filter(Boolean).join(" · ");
}
