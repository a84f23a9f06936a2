import type { ResponseBody } from "../../api/routes.ts";
import type { Spec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";

export type NeuronsState = SharedState & {
  requestedSpec: Spec;
  response: ResponseBody<"POST", "/boolean"> & ResponseBody<"POST", "/mcculloch-pitts">;
  row: number;
  probeX: number;
  isCycling: boolean;
  animatedWeights: number[];
  brush: string;
  cursor: number[] | null;
  draggedPoint: number[] | null;
} & Record<"separation" | "correction" | "update" | "fit" | "heights" | "towers", Visualization>;
export type NeuronsStore = Store<NeuronsState>;

/**
 * The perceptron's next update: the misclassified point `x` and the updated weights `w`. `sum` and
 * `sum_after` are w·x before and after the update.
 */
export type PerceptronUpdate = { x: number[]; sign: number; w: number[]; sum: number; sum_after: number };
