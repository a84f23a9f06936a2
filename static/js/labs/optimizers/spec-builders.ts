/**
 * Builds and edits the specs of optimizer comparisons. The server applies per-surface defaults for omitted
 * fields.
 */

import type { Catalog, CatalogEntry, Spec } from "../../api/types.ts";
import type { Actions } from "../../run/actions.ts";
import { isJsonEqual } from "../../state/url-codec.ts";
import type { OptimizersStore } from "./state.ts";

type SurfaceInfo = NonNullable<CatalogEntry["chart"]>;

const DEFAULT_COMPARISON = {
  surface: { name: "saddle" },
  optimizers: ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"],
};
const LINE_FIT_SPEC = { kind: "surface", surface: { name: "line_standardized" } };
const MINI_BATCH_SIZE = 8;

/**
 * Converts a URL's fields to a comparison spec. They may describe a comparison, one run, or only a surface.
 */
export function toComparisonSpec({ kind, ...fields }: Spec) {
  if (fields.runs) {
    const runs = Array.isArray(fields.runs)
      ? fields.runs.map((run) => ({ ...run, kind: "surface" }))
      : fields.runs;
    return { ...fields, kind: "comparison", runs };
  }
  const { target, ...sharedFields } = fields;
  const optimizers = fields.optimizer
    ? [fields.optimizer]
    : DEFAULT_COMPARISON.optimizers.map((type) => ({ type }));
  const surface = Object.keys(sharedFields).length ? undefined : DEFAULT_COMPARISON.surface;
  const memberTarget = target?.metric ? target : undefined;
  return {
    kind: "comparison",
    runs: optimizers.map((optimizer) => ({
      kind: "surface",
      surface,
      ...sharedFields,
      optimizer,
      target: memberTarget,
    })),
    target: memberTarget ? undefined : target,
  };
}

export const getStartPoint = (run: Spec): number[] | undefined => run.weights?.point ?? run.start;

/** Returns the catalog's metadata for a run's surface. */
export const getSurfaceInfo = ({ surfaces }: Catalog, run: Spec): SurfaceInfo =>
  surfaces.find(({ name }) => name === run.surface.name)?.chart as SurfaceInfo;

const withDefaultLearningRate = (run: Spec) => ({
  ...run,
  optimizer: { ...run.optimizer, learning_rate: undefined },
});

/**
 * Returns the edits that can be made to a comparison. The selected run is the one whose settings are
 * displayed.
 */
export function createComparisonEdits(store: OptimizersStore, actions: Actions) {
  const getRuns = (): Spec[] => store.get("spec").runs;
  const getSelectedRun = () => getRuns()[store.get("selectedIndex")] ?? getRuns()[0];
  const createRunSpec = (type: string) => ({ ...getSelectedRun(), optimizer: { type }, schedule: undefined });

  function setRuns(
    runs: Spec[],
    selectedIndex: number = Math.min(store.get("selectedIndex"), runs.length - 1),
  ) {
    actions.edit({ runs }, { restart: true });
    store.set({ selectedIndex });
  }

  /** Edits the runs on the displayed surface. A link can put runs on different surfaces. */
  function editRunsOnSurface(transform: (run: Spec) => Spec) {
    setRuns(
      getRuns().map((run) => (isJsonEqual(run.surface, getSelectedRun().surface) ? transform(run) : run)),
    );
  }

  return {
    getSelectedRun,
    /** Edits the selected run without a restart, so that a learning rate can be changed mid-run. */
    editSelectedRun: (changes: Spec) =>
      actions.edit({
        runs: getRuns().map((run) => (run === getSelectedRun() ? { ...run, ...changes } : run)),
      }),
    add: (type: string) => setRuns([...getRuns(), createRunSpec(type)], getRuns().length),
    remove(index: number) {
      const remainingRuns = getRuns().filter((_, runIndex) => runIndex !== index);
      setRuns(
        remainingRuns,
        Math.max(0, store.get("selectedIndex") - Number(index <= store.get("selectedIndex"))),
      );
    },
    compareOptimizers: (types: string[]) =>
      setRuns(types.map((type) => ({ ...createRunSpec(type), batch_size: undefined }))),

    /**
     * Compares batch, mini-batch and stochastic gradient descent at one learning rate. Uses the current
     * surface if it is defined by data.
     */
    compareBatchSizes() {
      const catalog = store.get("catalog");
      const baseSpec = getSurfaceInfo(catalog, getSelectedRun()).size ? getSelectedRun() : LINE_FIT_SPEC;
      const { size, rates } = getSurfaceInfo(catalog, baseSpec);
      // A single example's gradient can be much larger than the mean, so halve the learning rate to avoid
      // divergence.
      const optimizer = { type: "sgd", learning_rate: size > MINI_BATCH_SIZE ? rates.sgd / 2 : rates.sgd };
      const sizes = size > MINI_BATCH_SIZE ? [size, MINI_BATCH_SIZE, 1] : [size, 1];
      setRuns(sizes.map((batch_size) => ({ ...baseSpec, optimizer, batch_size })));
    },

    moveStart(start: number[]) {
      const oldStart = getStartPoint(getSelectedRun());
      editRunsOnSurface((run) =>
        isJsonEqual(getStartPoint(run), oldStart) ? { ...run, start, weights: undefined } : run,
      );
    },
    editSurface(changes: Spec) {
      editRunsOnSurface((run) => {
        const surface = { ...run.surface, ...changes };
        if (surface.name !== "formula") return { ...run, surface };
        const updatedRun = { ...run, surface, ...("reach" in changes && { start: undefined }) };
        // Keep a learning rate that the user set. Recompute one that was the old formula's default.
        const { type, learning_rate } = run.optimizer;
        return learning_rate === store.get("lossSurface").rates[type]
          ? withDefaultLearningRate(updatedRun)
          : updatedRun;
      });
    },
    selectSurface({ name, chart }: CatalogEntry) {
      if (getRuns().every((run) => run.surface.name === name)) return;
      const updatedRuns = getRuns().map(({ kind, optimizer, schedule, batch_size, target }) => {
        const batchSize = batch_size < (chart?.size ?? 0) ? batch_size : undefined;
        return withDefaultLearningRate({
          kind,
          surface: { name },
          optimizer,
          schedule,
          batch_size: batchSize,
          target,
        });
      });
      // Remove runs that differed only in the dropped fields, because they would overlap.
      setRuns(
        updatedRuns.filter(
          (run, index) => updatedRuns.findIndex((other) => isJsonEqual(other, run)) === index,
        ),
      );
    },
  };
}
