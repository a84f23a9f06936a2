import { createElement, positionElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import type { Column, Diagram, Unit } from "./diagram-model.ts";
import { getUnitName, isSameUnit } from "./diagram-model.ts";
import { createNetworkEdits } from "./edits.ts";
import type { NetworkEditorStore } from "./state.ts";
import { SMALL_TILE_WIDTH } from "./thumbnails.ts";

/**
 * A transparent button over each activation map. The buttons use a roving tabindex, and the arrow keys move
 * between them.
 */
export function mountNodes(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  const container = queryRequired(root, ".nodes");
  const edits = createNetworkEdits(store, actions);
  /** Indexed by column, then unit. */
  let buttons: HTMLButtonElement[][] = [];
  let currentUnit: Unit = { layer: -1, unit: 0 };

  const getButton = ({ layer, unit }: Unit) => buttons[layer + 1]?.[unit];
  const setHovered = (hovered: Unit | null) => store.set({ hovered });

  function createNodeButton(diagram: Diagram, unit: Unit) {
    const { tiles, names: featureNames, inputIndices } = diagram.columns[unit.layer + 1];
    const featureName = featureNames?.[unit.unit];
    const tile = tiles[unit.unit];
    const button = createElement("button", {
      type: "button",
      class: tile.width < SMALL_TILE_WIDTH ? "node small" : "node",
      tabindex: -1,
      "aria-label": getUnitName(diagram, unit),
      "aria-pressed": featureName && String(inputIndices?.includes(unit.unit)),
      "aria-haspopup": unit.layer >= 0 && "dialog",
      "data-control": featureName && "data.inputs",
      "data-part": featureName && `input.${featureName}`,
      "data-layer": unit.layer,
      "data-unit": unit.unit,
      onclick: () =>
        featureName ? edits.toggleInput(featureName) : unit.layer >= 0 && store.set({ inspected: unit }),
      onpointerenter: ({ pointerType }) => pointerType !== "touch" && setHovered(unit),
      onpointerleave: () => setHovered(null),
      onfocus: () => {
        setCurrentUnit(unit);
        if (button.matches(":focus-visible")) setHovered(unit);
      },
      onblur: () => isSameUnit(store.get("hovered"), unit) && setHovered(null),
    });
    if (unit.layer < 0 && diagram.columns[0].tilesPerRow === 1)
      button.append(createElement("span", { title: button.ariaLabel }, button.ariaLabel));
    if (featureName) button.dataset.tip = t("Click to add or remove this input feature.");
    return positionElement(button, tile);
  }

  function setCurrentUnit(unit: Unit) {
    getButton(currentUnit)?.setAttribute("tabindex", "-1");
    currentUnit = getButton(unit) ? unit : { layer: -1, unit: 0 };
    getButton(currentUnit)?.setAttribute("tabindex", "0");
  }

  /** Creates the "N more" button, which opens the inspector on the first unit that has no tile. */
  function createMoreButton({ x, y, width, height, count, tiles }: Column, layer: number) {
    const button = createElement(
      "button",
      {
        type: "button",
        class: "link show-more",
        disabled: layer < 0,
        "data-layer": layer,
        "data-tip": t(
          "These units work like the rest, but there is no room to draw them. Click to pick one.",
        ),
        onclick: () => store.set({ inspected: { layer, unit: tiles.length } }),
      },
      t("{count} more", { count: count - tiles.length }),
    );
    return positionElement(button, { x: x + width / 2, y: y + height });
  }

  container.onkeydown = (event) => {
    const nextUnit = findNeighbor(store.get("diagram").columns, currentUnit, event.key);
    if (!nextUnit) return;
    event.preventDefault();
    getButton(nextUnit)?.focus();
  };

  store.watch(["diagram"], (diagram: Diagram) => {
    const hadFocus = container.contains(document.activeElement);
    const { columns } = diagram;
    buttons = columns.map(({ tiles }, columnIndex) =>
      tiles.map((_, unit) => createNodeButton(diagram, { layer: columnIndex - 1, unit })),
    );
    const moreButtons = columns.map((column, columnIndex) =>
      column.count > column.tiles.length ? createMoreButton(column, columnIndex - 1) : "",
    );
    container.replaceChildren(...buttons.flat(), ...moreButtons);
    setHovered(null);
    setCurrentUnit(currentUnit);
    if (hadFocus) getButton(currentUnit)?.focus({ preventScroll: true });
  });

  store.watch(["diagram", "setup", "inspected"], (_, { spec }, inspected) => {
    for (const button of container.querySelectorAll(".ablated, .inspected")) {
      button.classList.remove("ablated", "inspected");
      button.removeAttribute("aria-description");
    }
    for (const unit of spec.silenced ?? []) {
      getButton(unit)?.classList.add("ablated");
      getButton(unit)?.setAttribute("aria-description", t("Ablated"));
    }
    if (inspected) getButton(inspected)?.classList.add("inspected");
  });
}

/**
 * Returns the unit that an arrow key moves to: within a tile grid if possible, otherwise in the adjacent
 * column.
 */
function findNeighbor(columns: Column[], { layer, unit }: Unit, key: string) {
  const { tiles, tilesPerRow } = columns[layer + 1];
  const rowDelta = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (rowDelta) return { layer, unit: unit + rowDelta * tilesPerRow };
  const columnDelta = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!columnDelta) return null;
  if (tiles[unit + columnDelta]?.y === tiles[unit].y) return { layer, unit: unit + columnDelta };
  const distances = (columns[layer + 1 + columnDelta]?.tiles ?? []).map(
    ({ x, y }) => 100 * Math.abs(y - tiles[unit].y) + Math.abs(x - tiles[unit].x),
  );
  return { layer: layer + columnDelta, unit: distances.indexOf(Math.min(...distances)) };
}
