import type { Tensor, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Comparison } from "./comparison-model.ts";

export type OptimizersState = SharedState & {
  selectedIndex: number;
  comparison: Comparison;
  lossSurface: {
    losses: Tensor;
    extent: number[];
    axes: string[];
    minima: number[][];
    low: number;
    rates: Record<string, number>;
    goal: number | null;
    /** The fraction of grid points at which the loss is undefined. */
    undefined: number;
  };
  preview: boolean;
} & Record<"members" | "forecast" | "first", Visualization>;
export type OptimizersStore = Store<OptimizersState>;
