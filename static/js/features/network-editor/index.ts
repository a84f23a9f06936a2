import type { Actions } from "../../run/actions.ts";
import { mountAblation } from "./ablation.ts";
import { mountActivationMaps } from "./activation-maps.ts";
import { mountColumnHeaders } from "./column-headers.ts";
import { mountDiagramModel } from "./diagram-model.ts";
import { mountEdgeView } from "./edge-view.ts";
import { mountHighlight } from "./highlight.ts";
import { mountInspector } from "./inspector.ts";
import { mountLayerForm } from "./layer-form.ts";
import { mountNodes } from "./nodes.ts";
import type { NetworkEditorStore } from "./state.ts";

/**
 * Mounts the editable network diagram. Its components communicate through the store keys `diagram`,
 * `hovered`, `inspected`, `highlighted`, `editedLayer` and `edgeMode`. Each is mounted after those whose keys it
 * reads.
 */
export function mountNetworkEditor(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  for (const mountComponent of [
    mountDiagramModel,
    mountColumnHeaders,
    mountLayerForm,
    mountNodes,
    mountInspector,
    mountAblation,
    mountHighlight,
    mountActivationMaps,
    mountEdgeView,
  ]) {
    mountComponent(root, store, actions);
  }
}
