import {
  mountEditableTruthTable,
  mountHiddenLayerNetwork,
  mountSeparability,
} from "../../labs/neurons/boolean.ts";
import type { NeuronsState } from "../../labs/neurons/state.ts";
import { initStatelessLab } from "../../shell/stateless-page.ts";

export const { store, actions } = initStatelessLab<NeuronsState>({
  route: "/boolean",
  defaults: { table: [0, 0, 0, 1, 0, 1, 1, 1] },
  views: { truth: mountEditableTruthTable, single: mountSeparability, wide: mountHiddenLayerNetwork },
});
store.set({ row: 5 });
