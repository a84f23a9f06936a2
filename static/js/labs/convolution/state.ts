import type { ResponseBody } from "../../api/routes.ts";
import type { Spec } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Axis, Plane } from "./presets.ts";

/**
 * The response of `POST /convolve`, with types for the axes and the nested arrays, which the OpenAPI document
 * leaves open.
 */
type Convolution = Omit<ResponseBody<"POST", "/convolve">, "axes" | "input" | "output"> & {
  axes: Axis[];
  input: Plane[];
  /** One row, one plane or several planes. */
  output: number[] | Plane | Plane[];
};

export type ConvolutionState = SharedState & {
  requestedSpec: Spec;
  response: Convolution;
  sample: Convolution;
  terms: ResponseBody<"POST", "/convolve/terms">;
  outputPosition: number[];
  positionedSpec: Spec;
  isHovered: boolean;
  playing: boolean;
};
export type ConvolutionStore = Store<ConvolutionState>;
