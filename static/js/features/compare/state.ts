import type { Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Grouping } from "./grouping.ts";
import type { ComparisonRun } from "./metrics.ts";
import type { ComparisonOptions } from "./options.ts";

export type ComparisonState = SharedState & {
  run: ComparisonRun;
  open: boolean;
  choice: ComparisonOptions | null;
  grouping: Grouping;
  hoveredIndex: number;
  metric: string;
  part: string;
} & Record<"members" | "backdrops" | "positions", Visualization>;
export type ComparisonStore = Store<ComparisonState>;
