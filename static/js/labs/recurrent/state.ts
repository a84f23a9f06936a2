import type { ValidatedSpec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";

export type RecurrentState = SharedState<ValidatedSpec<"network">> & {
  step: number;
  unit: number;
} & Record<"steps" | "lookback" | "first_lookback", Visualization>;
export type RecurrentStore = Store<RecurrentState>;
