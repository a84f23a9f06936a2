import type { Visualization } from "../../api/types.ts";
import { mountForm, getKindSettings } from "../../controls/form.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import { queryRequired } from "../../lib/dom.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { View } from "../../run/actions.ts";
import type { SharedState } from "../../state/shared-state.ts";
import { createPositionDrawing } from "./thumbnail.ts";

export type ToyState = SharedState & { toy_position: Visualization };

export const mountPosition: View<ToyState> = (root, store) => {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  store.watch(["toy_position", "theme"], (position) => render(createPositionDrawing(position)));
};

export const mountSettings: View<ToyState> = (root, store, actions) => {
  const { createField } = createSpecControls(store, actions);
  mountForm(root, store, (catalog) => [createField(getKindSettings(catalog, "toy").step_size)]);
};
