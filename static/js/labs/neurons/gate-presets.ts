import { createElement, markSelected, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { GATE_LABELS } from "./notation.ts";

/** Creates a button for each named Boolean function. */
export function createGateButtons(
  root: HTMLElement,
  onSelect: (table: number[]) => void,
): (response: { named: Record<string, number[]>; name: string | null }) => void {
  const container = queryRequired(root, "[data-control=gates]");
  let renderedKey = "";
  return ({ named: namedTables, name }) => {
    if (renderedKey !== JSON.stringify(namedTables)) {
      renderedKey = JSON.stringify(namedTables);
      const buttons = Object.entries(namedTables).map(([value, table]) => {
        const tip = t("The function whose outputs are {outputs}.", { outputs: table.join("") });
        const onclick = () => onSelect(table);
        return createElement(
          "button",
          { type: "button", class: "chip", value, "data-tip": tip, onclick },
          GATE_LABELS[value],
        );
      });
      container.replaceChildren(...buttons);
    }
    markSelected(container.querySelectorAll("button"), name);
  };
}
