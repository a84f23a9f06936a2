/**
 * Derives the state that all panels of the optimizers lab share, once per frame: the comparison and the loss
 * surface.
 */

import { toRows } from "../../api/frame-decoder.ts";
import type { Catalog, Run, RunHistory, Spec, Visualization } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { EPOCH_LABELS, STEP_LABELS } from "../../run/time-labels.ts";
import { isJsonEqual } from "../../state/url-codec.ts";
import type { OptimizersStore } from "./state.ts";

export type Member = {
  index: number;
  /** Identifies the member without relying on color. */
  letter: string;
  name: string;
  /** Index into the theme's class colors. */
  colorIndex: number;
  spec: Spec;
  stepsPerEpoch: number;
  /** Whether it is on the same surface as the selected member. */
  isOnSurface: boolean;
  state: Run["state"];
  step: number;
  metrics: Record<string, number>;
};

/** `fullHistory` is the history followed by the previewed steps. */
export type Comparison = { members: Member[]; selected: Member; run: Run; fullHistory: RunHistory };

const FPS = 40;
/**
 * Color indices by the optimizer's index in the catalog. Colors with low contrast on the green surface come
 * last.
 */
const COLOR_INDICES = [0, 1, 3, 7, 6, 8, 4, 9, 5, 2];
/**
 * Default playback speed for each time unit. Epochs of many steps would finish too quickly at the per-step
 * speed.
 */
const DEFAULT_SPEEDS = new Map([
  [STEP_LABELS, 60],
  [EPOCH_LABELS, 1],
]);

export function mountComparisonModel(_: HTMLElement, store: OptimizersStore, actions: Actions) {
  store.set({ fps: FPS, timeLabels: STEP_LABELS });
  actions.watch({ type: "members", of: [{ type: "update" }, { type: "fit" }] });

  // Select the last run, which usually has the most elaborate optimizer.
  store.watch(["setup"], ({ spec }) =>
    store.set({ selectedIndex: store.get("selectedIndex") ?? spec.runs.length - 1 }),
  );

  let surfaceRunIndex = -1;
  store.watch(["setup", "selectedIndex"], ({ spec: { runs } }, selectedIndex) => {
    const run = runs.findIndex((run: Spec) =>
      isJsonEqual(run.surface, (runs[selectedIndex] ?? runs[0]).surface),
    );
    if (run !== surfaceRunIndex) actions.watch({ type: "first", run, of: [{ type: "heights" }] });
    surfaceRunIndex = run;
  });
  store.watch(["first"], ({ arrays, info }) =>
    store.set({ lossSurface: { losses: Object.values(arrays)[0], ...info[0].heights } }),
  );

  store.watch(
    ["run", "setup", "history", "catalog", "selectedIndex", "preview"],
    (run, setup, history, catalog, selectedIndex, preview) => {
      const members = buildMembers(run, setup.spec.runs, catalog, selectedIndex);
      const showsPreview = preview && !setup.marks.some(Boolean);
      const fullHistory = showsPreview ? appendPreview(history, store.get("forecast")) : history;
      store.set({
        comparison: { members, selected: members[selectedIndex] ?? members[0], run, fullHistory },
      });

      const timeLabels = members.some(({ stepsPerEpoch }) => stepsPerEpoch > 1) ? EPOCH_LABELS : STEP_LABELS;
      const [previousSpeed, newSpeed] = [store.get("timeLabels"), timeLabels].map(
        (labels) => DEFAULT_SPEEDS.get(labels) ?? null,
      );
      // Keep a speed that the user or a lesson selected.
      if (previousSpeed !== newSpeed && store.get("speed") === previousSpeed) actions.setSpeed(newSpeed);
      store.set({ timeLabels });
    },
  );
}

function buildMembers(
  { members: memberStates = [] }: Run,
  specs: Spec[],
  { optimizers, surfaces }: Catalog,
  selectedIndex: number,
): Member[] {
  const getSurfaceEntry = (spec: Spec) => surfaces.find(({ name }) => name === spec.surface.name);
  const stepCounts = specs.map(
    (spec) => Math.ceil((getSurfaceEntry(spec)?.chart?.size ?? 0) / (spec.batch_size ?? Infinity)) || 1,
  );
  const optimizerIndices = specs.map((spec) =>
    optimizers.findIndex(({ name }) => name === spec.optimizer.type),
  );
  const colorIndices = assignColors(optimizerIndices);
  const hasMixedSurfaces = specs.some((spec) => spec.surface.name !== specs[0].surface.name);

  return specs.map((spec, index) => {
    const optimizerLabel = optimizers[optimizerIndices[index]].label;
    const batchLabel = Math.max(...stepCounts) > 1 && describeBatching(spec.batch_size, stepCounts[index]);
    const showsOptimizer = new Set(optimizerIndices).size > 1 || !(batchLabel || hasMixedSurfaces);
    return {
      index,
      letter: index < 26 ? String.fromCharCode(65 + index) : String(index + 1),
      name: [showsOptimizer && optimizerLabel, batchLabel, hasMixedSurfaces && getSurfaceEntry(spec)?.label]
        .filter(Boolean)
        .join(" · "),
      colorIndex: colorIndices[index],
      spec,
      stepsPerEpoch: stepCounts[index],
      isOnSurface: isJsonEqual(spec.surface, (specs[selectedIndex] ?? specs[0]).surface),
      ...(memberStates[index] as Pick<Member, "state" | "step" | "metrics">),
    };
  });
}

function describeBatching(batchSize: number, stepsPerEpoch: number) {
  if (stepsPerEpoch === 1) return t("Batch");
  return batchSize === 1 ? t("Stochastic") : t("Mini-batch {size}", { size: batchSize });
}

/**
 * Returns each run's color index. An optimizer's first run gets that optimizer's fixed color, and its other
 * runs get unused colors.
 */
function assignColors(optimizerIndices: number[]) {
  const unusedColors = COLOR_INDICES.filter(
    (_, optimizerIndex) => !optimizerIndices.includes(optimizerIndex),
  );
  return optimizerIndices.map((optimizerIndex, index) =>
    optimizerIndices.indexOf(optimizerIndex) === index
      ? COLOR_INDICES[optimizerIndex % COLOR_INDICES.length]
      : (unusedColors.shift() ?? index % COLOR_INDICES.length),
  );
}

function appendPreview({ columns, rows }: RunHistory, preview: Visualization | undefined): RunHistory {
  if (!preview) return { columns, rows };
  const columnIndices = columns.map((name) => preview.info.columns.indexOf(name));
  const [lastStep] = rows[rows.length - 1];
  const futureRows = toRows(preview.arrays[""]).filter(([step]) => step > lastStep);
  return {
    columns,
    rows: rows.concat(futureRows.map((row) => columnIndices.map((columnIndex) => row[columnIndex]))),
  };
}
