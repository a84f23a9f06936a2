import { mountCosts } from "../../labs/architectures/costs.ts";
import { mountArchitectureDiagram } from "../../labs/architectures/diagram.ts";
import { mountLayerTables } from "../../labs/architectures/layers.ts";
import type { ArchitecturesState } from "../../labs/architectures/state.ts";
import { fetchIntoStore } from "../../shell/page.ts";
import { initStatelessLab } from "../../shell/stateless-page.ts";

export const { store, actions } = initStatelessLab<ArchitecturesState>({
  route: "/architectures",
  defaults: { name: "alexnet" },
  views: { diagram: mountArchitectureDiagram, costs: mountCosts, layers: mountLayerTables },
});

store.set({ hoveredIndex: null });
fetchIntoStore(store, "catalog", "/catalog");
