import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { createGateButtons } from "./gate-presets.ts";
import { GATE_LABELS } from "./notation.ts";
import type { NeuronsStore } from "./state.ts";

type UnitConfig = { outputs: number[]; inhibitory: boolean[]; threshold: number };

/**
 * Shows every Boolean function of the unit's inputs as a tile, highlighted if some configuration computes it.
 */
export function mountComputableFunctions(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const container = queryRequired(root, ".functions");
  const status = queryRequired(root, "[role=status]");
  const renderGates = createGateButtons(root, selectFunction);

  function findConfig(table: number[]): UnitConfig | undefined {
    const configs = store.get("response").repertoire;
    return configs.find(({ outputs }: UnitConfig) => String(outputs) === String(table));
  }

  function getFunctionName(table: number[]) {
    const match = Object.entries(store.get("response").named).find(
      ([, namedTable]) => String(namedTable) === String(table),
    );
    return match ? GATE_LABELS[match[0]] : table.join("");
  }

  function selectFunction(table: number[]) {
    const config = findConfig(table);
    if (config) actions.edit({ inhibitory: config.inhibitory, threshold: config.threshold });
    else
      setText(
        status,
        t("Every setting was tried, and none computes {name}.", { name: getFunctionName(table) }),
      );
  }

  function createTile(table: number[]) {
    const name = getFunctionName(table);
    const bits = createElement(
      "span",
      { class: "bits" },
      ...table.map((y) => createElement("i", { "data-y": y })),
    );
    const children = [bits, table.length <= 4 && createElement("small", {}, name)];
    const attributes = { "data-table": table.join(""), onclick: () => selectFunction(table) };
    if (!findConfig(table)) return createElement("span", attributes, ...children);
    const tip = t("Set the unit to compute {name}.", { name });
    return createElement(
      "button",
      { ...attributes, type: "button", "aria-label": name, "data-tip": tip },
      ...children,
    );
  }

  store.watch(["response"], (response) => {
    const { length } = response.table;
    if (container.dataset.rows !== String(length)) {
      const decodeTable = (code: number) => [...code.toString(2).padStart(length, "0")].map(Number);
      container.replaceChildren(
        ...Array.from({ length: 2 ** length }, (_, code) => createTile(decodeTable(code))),
      );
      container.dataset.rows = String(length);
    }
    for (const button of container.querySelectorAll("button"))
      button.ariaPressed = String(button.dataset.table === response.table.join(""));
    renderGates(response);
    const counts = { some: response.repertoire.length, all: 2 ** length };
    setText(queryRequired(root, "header .note"), t("{some} of all {all} functions", counts));
    setText(status, "");
  });
}
