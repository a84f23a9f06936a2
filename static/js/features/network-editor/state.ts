import type { Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Diagram, Unit } from "./diagram-model.ts";

export type NetworkEditorState = SharedState & {
  diagram: Diagram;
  inspected: (Unit & { row?: number; column?: number }) | null;
  hovered: Unit | null;
  highlighted: Unit | null;
  editedLayer: number | null;
  edgeMode: "weights" | "gradients";
} & Record<"unit" | "units" | "weights" | "gradients", Visualization>;
export type NetworkEditorStore = Store<NetworkEditorState>;
