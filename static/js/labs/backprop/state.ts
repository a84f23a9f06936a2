import type { Spec } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Trace, Walkthrough } from "./types.ts";

export type BackpropState = SharedState & {
  trace: Trace;
  walkthrough: Walkthrough;
  navigation: Spec;
  losses: number[];
  path: number;
  focus: "walk" | "chain";
  viewportSize: number[];
  playing: boolean;
};
export type BackpropStore = Store<BackpropState>;
