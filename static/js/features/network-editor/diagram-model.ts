import type { Spec, Visualization } from "../../api/types.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Block } from "./layer-blocks.ts";
import { getBlockWidth, getPieceCount, splitIntoBlocks } from "./layer-blocks.ts";
import type { ColumnLayout } from "./layout.ts";
import { computeLayout } from "./layout.ts";
import type { NetworkEditorStore } from "./state.ts";

type ColumnShape = {
  count: number;
  pieces?: number;
  /** Display labels. Input column only. */
  labels?: string[];
  /** Feature names. Input column only, if the features can be toggled. */
  names?: string[];
  /** Indices of the enabled features, in the order of the first layer's weight columns. */
  inputIndices?: number[];
};
export type Column = ColumnShape & ColumnLayout;
export type Diagram = { columns: Column[]; headerWidth: number; hasMaps: boolean };
/** Layer −1 is the input layer, and the last layer is the output layer. */
export type Unit = { layer: number; unit: number };

/**
 * Updates the store's `diagram`, which the other components render, when the run or the panel size changes.
 */
export function mountDiagramModel(root: HTMLElement, store: NetworkEditorStore) {
  const viewport = queryRequired(root, ".viewport");
  const content = queryRequired(root, ".stage");
  let size = { width: 0, height: 0 };
  let layoutKey = "";

  function update() {
    const [setup, weights] = [store.get("setup"), store.get("weights")];
    if (!setup || !weights || !size.height) return;
    const { inputs, outputs, hasMaps } = getInputOutputShapes(setup.spec, weights, store.get("inputs"));
    const hiddenShapes = splitIntoBlocks(setup.spec.layers).blocks.map(getBlockShape);
    const shapes = [inputs, ...hiddenShapes, outputs];
    const key = JSON.stringify([shapes, size, hasMaps]);
    if (key === layoutKey) return;
    layoutKey = key;

    const maxLabelLength = Math.max(...inputs.labels.map((label: string) => label.length));
    const unitCounts = shapes.map(({ count }) => count);
    const { columnLayouts, width, headerWidth } = computeLayout(
      unitCounts,
      size.width,
      size.height,
      maxLabelLength,
    );
    viewport.style.setProperty("--label-width", `${columnLayouts[0].x - 2}px`);
    viewport.style.setProperty("--width", `${Math.floor(width)}px`);
    store.set({
      diagram: {
        columns: shapes.map((shape, index) => ({ ...shape, ...columnLayouts[index] })),
        headerWidth,
        hasMaps,
      },
    });
  }

  const observer = new ResizeObserver(() => {
    size = { width: viewport.clientWidth, height: content.clientHeight };
    update();
  });
  observer.observe(viewport);
  observer.observe(content);
  store.watch(["setup", "weights"], update);
  store.watch(["inputs"], update);
}

function getBlockShape(block: Block): ColumnShape {
  return { count: getBlockWidth(block), pieces: getPieceCount(block) };
}

function getInputOutputShapes(
  { data }: Spec,
  { arrays, info }: Visualization,
  inputFeatures: Visualization | undefined,
) {
  const outputs = { count: arrays[`${info.names.length - 1}.W`].shape[0] };
  if (inputFeatures && data.inputs) {
    const { names, labels } = inputFeatures.info;
    const inputIndices = data.inputs.map((name: string) => names.indexOf(name));
    const inputs = { count: names.length, names, labels, inputIndices };
    if (!inputIndices.includes(-1)) return { inputs, outputs, hasMaps: true };
  }
  if (inputFeatures && !inputFeatures.info.names.length) {
    const { count, labels } = inputFeatures.info;
    return { inputs: { count, labels }, outputs, hasMaps: true };
  }
  // The weights visualization may be truncated, so prefer the input count from the data spec.
  const count = data.inputs?.length ?? data.x?.[0].length ?? arrays["0.W"].shape[1];
  const labels = Array.from({ length: count }, (_, index) => `x${toSubscript(index + 1)}`);
  return { inputs: { count, labels }, outputs, hasMaps: false };
}

function toSubscript(number: number) {
  return String(number).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);
}

/** Returns a unit's display name. Hidden layers and their units are numbered from 1. */
export function getUnitName({ columns }: Diagram, { layer, unit }: Unit) {
  const { labels, count } = columns[layer + 1];
  if (labels) return labels[unit] ?? `x${toSubscript(unit + 1)}`;
  if (layer + 2 < columns.length)
    return t("Layer {layer}, unit {unit}", { layer: layer + 1, unit: unit + 1 });
  return count > 1 ? t("Output {unit}", { unit }) : t("Output");
}

/** Returns the unit that feeds `column` of a dense layer's weight matrix. */
export function getSourceUnit({ columns }: Diagram, layer: number, column: number): Unit {
  return { layer: layer - 1, unit: columns[layer].inputIndices?.[column] ?? column };
}

export function isSameUnit(first: Unit | null, second: Unit | null) {
  return first?.layer === second?.layer && first?.unit === second?.unit;
}
