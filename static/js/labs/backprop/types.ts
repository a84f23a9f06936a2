/** The response of `POST /api/backprop`, and the types that the lab's views share. See docs/backprop.md. */

import type { Spec } from "../../api/types.ts";
import type { createBackpropController } from "./controller.ts";

export type LayerTrace = { activation: string; settings: Spec; W: number[][]; dW: number[][] } & Record<
  "x" | "a" | "h" | "b" | "delta" | "db",
  number[]
> &
  Record<"slope" | "dh", number[] | null>;
export type ChainPath = { units: number[]; factors: number[]; running: number[]; product: number };
export type WeightIndex = { layer: number; row: number; column: number | null };

export type Trace = {
  setup: Spec & { weight: WeightIndex };
  loss: number;
  layers: LayerTrace[];
  chain: { count: number; paths: ChainPath[]; rest: number; sum: number; value: number; gradient: number };
  check: Record<"nudge" | "above" | "below" | "slope" | "count" | "agreeing", number> & { agrees: boolean };
  update: { weights: Record<string, unknown>; loss: number | null; value: number };
};

/** A scalar, vector or matrix of a trace. `arrayName` is the name of the array that contains it. */
export type Quantity = { name: string; arrayName?: string; value: any };
/** An equation, which is rendered twice: with the names of its parts, and with their values. */
export type Equation = { result: Quantity; parts: (string | Quantity)[] };
export type WalkthroughStep = {
  phase: "start" | "forward" | "loss" | "backward";
  layer: number;
  /** Omitted if the step covers the whole layer. */
  unit?: number;
  title: string;
  about: string;
  equations: Equation[];
};
export type Walkthrough = {
  steps: WalkthroughStep[];
  stepIndex: number;
  /** In practice mode, the equation that the student must answer next. */
  pendingEquation?: Equation;
  /** Whether every value has been revealed. */
  done: boolean;
  isKnown(quantity: Quantity): boolean;
};

export type BackpropActions = ReturnType<typeof createBackpropController>;
