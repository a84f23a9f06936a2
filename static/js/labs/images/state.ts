import type { ResponseBody } from "../../api/routes.ts";
import type { Spec, ValidatedSpec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { FeatureUnit } from "./feature-maps.ts";

export type ImagesState = SharedState<ValidatedSpec<"network">> & {
  drawnStrokes: number[][][];
  cursorPosition: number[] | null;
  selectedLayer: string;
  draft: { layers: Spec[]; summary: ResponseBody<"POST", "/shapes"> };
  example: number | null;
  hoveredCell: number[] | null;
  unit: FeatureUnit | null;
} & Record<"filters" | "features" | "samples" | "mistakes", Visualization>;
export type ImagesStore = Store<ImagesState>;
