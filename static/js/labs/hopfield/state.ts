import type { ValidatedSpec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Curve } from "./capacity.ts";

export type HopfieldState = SharedState<ValidatedSpec<"hopfield">> & {
  capacityCurves: Curve[];
  showLargeNetwork: boolean;
  useNoisyCue: boolean;
  drawnCue: string | null;
  cursor: number | null;
} & Record<"memories" | "recollection" | "couplings", Visualization>;
export type HopfieldStore = Store<HopfieldState>;
