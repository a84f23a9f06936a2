import type { ResponseBody } from "../../api/routes.ts";
import type { Spec } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { InferenceResult } from "./bitmaps.ts";
import type { ArchitectureSummary, LayerRow } from "./summary.ts";

export type ArchitecturesState = SharedState & {
  inference: InferenceResult;
  photoBitmap: OffscreenCanvas;
  tiles: OffscreenCanvas[];
  selectedPrediction: number;
  channel: number;
  busy: boolean;
  hoveredIndex: LayerRow | null;
  response: ArchitectureSummary[];
  requestedSpec: Spec;
  status: ResponseBody<"GET", "/resnet18/weights">;
  photos: ResponseBody<"GET", "/resnet18/photos">;
};
export type ArchitecturesStore = Store<ArchitecturesState>;
