/** Selects the target function and the size of the two networks. */

import { getByName } from "../../api/catalog.ts";
import type { Setting } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createScale } from "../../plot/axes.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { createPolyline, insetBox, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { Actions } from "../../run/actions.ts";
import { getCatalogEntry, mountDatasetPicker } from "./dataset-picker.ts";
import type { NeuronsStore } from "./state.ts";

/** The data is not standardized, so that the constructed network's weights match the plot's x axis. */
export const CURVE_DATA_SETTINGS = { size: 240, test_share: 0, standardize: false };

const TOWER_COUNT_SETTING: Setting = {
  name: "towers",
  label: t("Towers"),
  about: t("Each tower takes two hidden units. The trained network gets just as many."),
  type: "integer",
  default: 12,
  min: 1,
  max: 64,
  slider: { min: 1, max: 64, log: false },
};

export const createTowerLayers = (towerCount: number) => [
  { type: "dense", units: 2 * towerCount },
  { type: "sigmoid" },
];

export function mountTargetCurve(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const { createField } = createSpecControls(store, actions);
  const towerInput = createInput(TOWER_COUNT_SETTING, (count: number) =>
    actions.edit({ layers: createTowerLayers(count), weights: undefined }),
  );
  towerInput.element.dataset.control = "towers";
  queryRequired(root, ".thumbnails").after(towerInput.element);
  store.watch(["spec"], ({ layers }) => towerInput.show(layers[0]?.units / 2 || null));

  store.watch(["catalog"], () => {
    const options = ["drawn", "sine", "stairs", "chirp"].map((name) => {
      const { label, about, thumbnail = { x: [], y: [] } } = getCatalogEntry(store, "datasets", name);
      const points = thumbnail.x.map(([x], index) => [x, thumbnail.y[index]]).sort(([a], [b]) => a - b);
      const draw: DrawFunction = (context, box) => {
        const toPixels = createScale(insetBox(box, { left: 5, right: 5 }), [-6, 6, -1.8, 1.8]);
        strokePath(
          context,
          createPolyline(points.map(([x, y]) => toPixels(x, y))),
          getPalette().classes[1],
          2,
        );
      };
      return { label, about, data: { name, ...CURVE_DATA_SETTINGS }, draw };
    });
    mountDatasetPicker(root, store, actions, options);

    const form = groupControls([
      createField(
        getByName(getCatalogEntry(store, "optimizers", "adam").settings, "learning_rate"),
        "optimizer.learning_rate",
      ),
      createField(getByName(getCatalogEntry(store, "kinds", "network").settings, "seed")),
    ]);
    queryRequired(root, ".training").append(form.element);
    store.watch(["spec"], form.show);
  });
}
