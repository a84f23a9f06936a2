/** Shows how a table was parsed, and lets the user select its target and input columns. */

import { getByName } from "../../api/catalog.ts";
import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { ResponseBody, ResponseItem } from "../../api/routes.ts";
import type { Spec } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import { describeRowCount } from "../../panels/row-summary.ts";
import type { ColumnOverride } from "./column-header.ts";
import { createColumnHeader, isUsable } from "./column-header.ts";

export type Column = ResponseBody<"GET", "/datasets/{id}">["details"][number];
export type UploadSummary = ResponseItem<"GET", "/datasets">;
type Selection = Partial<ResponseBody<"POST", "/datasets/selection">> & { error?: unknown };
type Row = (string | number | null)[];
type TablePreview = UploadSummary & {
  details: Column[];
  preview: Row[];
  last_rows: Row[];
  target: string | null;
  reading: ResponseBody<"POST", "/datasets">["reading"];
};
export type ParseOptions = { columns?: Record<string, ColumnOverride>; [hint: string]: unknown };

const DELIMITER_LABELS: Record<string, string> = {
  ",": t("commas"),
  ";": t("semicolons"),
  "\t": t("tabs"),
  " ": t("spaces"),
};

const formatCount = (number: number) => number.toLocaleString(language);

export function createColumnPicker(
  root: HTMLElement,
  onUse: (data: Spec) => void,
): (
  tablePreview: TablePreview,
  data: Spec,
  reparse?: (parseOptions: ParseOptions) => void,
  isReparse?: boolean,
) => Promise<void> {
  const table = queryRequired(root, "table");
  const [taskSelect, missingSelect] = ["task", "missing"].map((name) =>
    queryRequired(root, `[name=${name}]`, HTMLSelectElement),
  );
  const [status, leakWarning] = [queryRequired(root, "[role=status]"), queryRequired(root, ".leak")];
  const useButton = queryRequired(root, "[name=use]", HTMLButtonElement);
  /** The user's selection. The server applies defaults for the rest. */
  let data: Spec = {};
  let columns: Column[] = [];

  /** @param needsTarget whether the user must select a target first */
  async function applySelection(selection: Spec, needsTarget: boolean = false) {
    data = selection;
    useButton.disabled = true;
    const response: Selection = needsTarget
      ? {}
      : await requestJson("POST", "/datasets/selection", data).catch((error) => ({ error }));
    if (data !== selection) return;
    data = response.data ?? selection;
    useButton.disabled = !response.data;
    status.classList.toggle("error-message", Boolean(response.error));
    table.classList.toggle("needs-target", needsTarget);
    setText(
      status,
      needsTarget
        ? t("Which column should the network predict? Mark it as the target.")
        : describeSelection(response),
    );
    leakWarning.hidden = !response.leaking?.length;
    const names = new Intl.ListFormat(language).format(
      (response.leaking ?? []).map((name: string) => `“${name}”`),
    );
    setText(
      leakWarning,
      t(
        "{names} leaks the target. Unless it is known at prediction time, deselect it: the scores would be too optimistic.",
        { names },
      ),
    );
    renderSelection();
  }

  function renderSelection() {
    taskSelect.value = data.task ?? "";
    missingSelect.value = data.missing ?? "impute";
    taskSelect.disabled = missingSelect.disabled = !data.target;
    queryRequired(root, ".missing").hidden = !columns.some(({ gaps: missingCount }) => missingCount);
    for (const roleInput of table.querySelectorAll("[role=group] input")) {
      if (!(roleInput instanceof HTMLInputElement)) continue;
      roleInput.checked =
        roleInput.type === "radio" ? roleInput.value === data.target : isInput(roleInput.value);
      if (roleInput.type === "checkbox") roleInput.disabled = !data.target || roleInput.value === data.target;
    }
  }

  const isInput = (name: string) => Boolean(data.columns?.includes(name));
  const filterNames = (predicate: (name: string) => boolean) =>
    columns.map(({ name }) => name).filter(predicate);

  /** Makes `target` the target column. The previous target becomes an input. */
  function selectTarget(target: string) {
    const inputs = filterNames((name) => name !== target && (isInput(name) || name === data.target));
    applySelection({ ...data, target, task: undefined, columns: data.columns && inputs });
  }

  function toggleInput(toggledName: string) {
    applySelection({ ...data, columns: filterNames((name) => isInput(name) !== (name === toggledName)) });
  }

  taskSelect.onchange = () => applySelection({ ...data, task: taskSelect.value });
  missingSelect.onchange = () => applySelection({ ...data, missing: missingSelect.value });
  useButton.onclick = () => onUse(data);

  return (tablePreview, initialData, reparse, isReparse = false) => {
    const hasSameColumns =
      String(tablePreview.details.map(({ name }) => name)) === String(filterNames(Boolean));
    const initialSelection = {
      ...(isReparse && hasSameColumns && migrateSelection(data, columns, tablePreview.details)),
      ...initialData,
    };
    columns = tablePreview.details;
    const headers = columns.map((column) =>
      createColumnHeader(column, {
        onTarget: () => selectTarget(column.name),
        onInput: () => toggleInput(column.name),
        onOverride: reparse && ((override) => reparse({ columns: { [column.name]: override } })),
      }),
    );
    table.replaceChildren(
      createElement("thead", {}, createElement("tr", {}, ...headers)),
      createElement("tbody", {}, ...createRows(tablePreview)),
    );
    queryRequired(root, ".parse-options").replaceChildren(...createParseSummary(tablePreview, reparse));
    return applySelection(
      initialSelection,
      !initialSelection.target && !tablePreview.target && columns.filter(isUsable).length > 1,
    );
  };
}

/**
 * Returns the selections that are still valid after reparsing the file. A column whose type changed becomes
 * an input.
 */
function migrateSelection(
  { target, task, columns: inputs, missing }: Spec,
  oldColumns: Column[],
  newColumns: Column[],
): Spec {
  const usableColumns = newColumns.filter(isUsable);
  const hasNewType = (name: string) => getByName(oldColumns, name).type !== getByName(newColumns, name).type;
  if (!inputs || !usableColumns.some(({ name }) => name === target)) return {};
  const names = usableColumns.map(({ name }) => name).filter((name) => name !== target);
  const columns = names.filter((name) => inputs.includes(name) || hasNewType(name));
  return { target, missing, task: hasNewType(target) ? undefined : task, columns };
}

function describeSelection(selection: Selection) {
  if (selection.error) return getErrorMessage(selection.error);
  const response = selection as Required<Selection>;
  const imputedText =
    response.imputed.length > 0 &&
    t("columns with imputed values: {count}", { count: response.imputed.length });
  return [describeRowCount(response), t("{count} inputs", { count: response.inputs }), imputedText]
    .filter(Boolean)
    .join(" · ");
}

/** Creates the first and last rows, separated by the count of omitted rows. */
function createRows({ preview, last_rows, rows, details }: TablePreview) {
  const createCell = (value: string | number | null) =>
    createElement(
      "td",
      { class: value === null ? "missing-value" : typeof value },
      String(value ?? t("missing")),
    );
  const createRow = (row: Row) => createElement("tr", {}, ...row.map(createCell));
  const hiddenCount = rows - preview.length - last_rows.length;
  const text = t("… {count} more rows …", { count: formatCount(hiddenCount) });
  const separator = createElement(
    "tr",
    {},
    createElement("td", { class: "note", colspan: details.length }, text),
  );
  return [...preview.map(createRow), ...(hiddenCount ? [separator] : []), ...last_rows.map(createRow)];
}

/** @param reparse provided only while the page still holds the file */
function createParseSummary(
  { name, rows, reading: parseInfo, details }: TablePreview,
  reparse?: (parseOptions: ParseOptions) => void,
) {
  const { header, decimal, encoding, delimiter, sheet, sheets, skipped, skipped_count } = parseInfo;
  const summaryParts = [
    t("{rows} rows", { rows: formatCount(rows) }),
    sheet,
    encoding?.toUpperCase(),
    delimiter && (DELIMITER_LABELS[delimiter] ?? delimiter),
    decimal === "comma" && t("decimal commas"),
    !header && t("no header"),
  ];
  const alternatives: [string, ParseOptions][] = [
    [header ? t("The first row is data") : t("The first row is the header"), { header: !header }],
  ];
  const dateOrder = details.find((column) => column.date_order)?.date_order;
  if (dateOrder === "day_first") alternatives.push([t("Read dates month first"), { dates: "month_first" }]);
  if (dateOrder === "month_first") alternatives.push([t("Read dates day first"), { dates: "day_first" }]);
  for (const sheetName of sheets)
    if (sheetName !== sheet)
      alternatives.push([t("Read the sheet “{name}”", { name: sheetName }), { sheet: sheetName }]);
  const skippedText = skipped.map(({ row, text }) => `${row} (${text})`).join(", ");
  return [
    createElement("strong", {}, name),
    createElement("span", {}, summaryParts.filter(Boolean).join(" · ")),
    ...(reparse ? alternatives : []).map(([text, parseOptions]) =>
      createElement(
        "button",
        { type: "button", class: "link", onclick: () => reparse?.(parseOptions) },
        text,
      ),
    ),
    skipped_count
      ? createElement(
          "span",
          { class: "note skipped" },
          t("Rows that are not data ({count}): {rows}", { count: skipped_count, rows: skippedText }),
        )
      : "",
  ];
}
