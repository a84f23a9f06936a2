/** The truth table shared by two pages. The store's `row` is the row that the diagrams show. */

import { createElement, markSelected, queryRequired, setText } from "../../lib/dom.ts";
import { formatInputName } from "./notation.ts";
import type { NeuronsStore } from "./state.ts";

/** Returns `row` modulo the table length, because it may have been selected in a longer table. */
export const wrapRowIndex = (row: number, table: unknown[]) => row % table.length;

/**
 * Each row ends with a button that shows its output. Hovering over or focusing a row selects it.
 * `heading` and `tip` describe the column between the inputs and the output.
 */
export function createTruthTable(
  root: HTMLElement,
  store: NeuronsStore,
  { heading, tip, onClick }: { heading: string; tip: string; onClick?: (row: number) => void },
) {
  const table = queryRequired(root, "table", HTMLTableElement);
  const [head, body] = [table.createTHead().insertRow(), table.createTBody()];

  function createRow(x: number[], row: number) {
    const selectRow = () => store.set({ row });
    const onclick = () => (onClick ?? selectRow)(row);
    return createElement(
      "tr",
      { onpointerenter: selectRow, onfocusin: selectRow },
      ...x.map((value) => createElement("td", { class: value ? "on" : "off" }, String(value))),
      createElement("td", { class: "weighted-sum" }),
      createElement("td", {}, createElement("button", { type: "button", class: "bit", onclick })),
    );
  }

  return (rows: number[][], outputs: number[], sumTexts: string[], selectedRow: number) => {
    if (body.rows.length !== rows.length) {
      const inputs = rows[0].map((_, index) => createElement("th", {}, formatInputName(index)));
      head.replaceChildren(
        ...inputs,
        createElement("th", { "data-tip": tip }, heading),
        createElement("th", {}, "y"),
      );
      body.replaceChildren(...rows.map(createRow));
    }
    for (const [index, row] of [...body.rows].entries()) {
      const button = queryRequired(row, "button");
      row.classList.toggle("selected", index === selectedRow);
      setText(queryRequired(row, ".weighted-sum"), sumTexts[index]);
      setText(button, String(outputs[index]));
      button.dataset.y = String(outputs[index]);
      button.ariaLabel = `${rows[index].join("")} → ${outputs[index]}`;
    }
  };
}

/** Binds the buttons that select the number of inputs. Returns a function that marks the selected count. */
export function bindInputCountButtons(root: HTMLElement, onChange: (count: number) => void) {
  const buttons = [...queryRequired(root, "[data-control=inputs]").querySelectorAll("button")];
  for (const button of buttons) button.onclick = () => onChange(Number(button.value));
  return (count: number) => {
    markSelected(buttons, count);
  };
}
