import type { Run, ValidatedSpec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";

export type TspState = SharedState<ValidatedSpec<"tour">> & {
  cursor: number[] | null;
  restarts: { cacheKey: string; results: Run["metrics"][] } | null;
} & Record<"itinerary" | "shortest", Visualization>;
export type TspStore = Store<TspState>;
