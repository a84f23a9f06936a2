import { mountComputableFunctions } from "../../labs/neurons/computable-functions.ts";
import { mountGeometry, mountNeuron, mountTruthTable } from "../../labs/neurons/mcculloch-pitts.ts";
import type { NeuronsState } from "../../labs/neurons/state.ts";
import { initStatelessLab } from "../../shell/stateless-page.ts";

export const { store, actions } = initStatelessLab<NeuronsState>({
  route: "/mcculloch-pitts",
  defaults: { inhibitory: [false, false, true], threshold: 1 },
  views: {
    unit: mountNeuron,
    truth: mountTruthTable,
    geometry: mountGeometry,
    repertoire: mountComputableFunctions,
  },
});
store.set({ row: 6 });
