import type { Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";

export type CustomDataState = SharedState & Record<"verdicts" | "prediction", Visualization>;
export type CustomDataStore = Store<CustomDataState>;
