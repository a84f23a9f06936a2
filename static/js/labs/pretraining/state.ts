import type { ValidatedSpec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";

export type PretrainingState = SharedState<ValidatedSpec<"pretraining">> & Record<"stages", Visualization>;
export type PretrainingStore = Store<PretrainingState>;
