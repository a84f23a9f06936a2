import { getByName } from "../../api/catalog.ts";
import { createFormula } from "../../controls/formula.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { getMinMax } from "../../lib/number-format.ts";
import { createScale } from "../../plot/axes.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { drawLabel, insetBox } from "../../plot/canvas.ts";
import type { Actions } from "../../run/actions.ts";
import { getCatalogEntry, mountDatasetPicker } from "./dataset-picker.ts";
import { GATE_LABELS } from "./notation.ts";
import { drawPoint } from "./plot-helpers.ts";
import type { NeuronsStore } from "./state.ts";

const GATE_INPUTS = [0, 1, 2, 3].map((row) => [row >> 1, row & 1]);
const GATE_OUTPUTS = { AND: [0, 0, 0, 1], OR: [0, 1, 1, 1], XOR: [0, 1, 1, 0] };
const VISIBLE_SETTINGS = ["size", "gap", "noise"];

/** The perceptron's dataset picker and learning rule. */
export function mountPerceptronData(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const { createField, createEntryControls } = createSpecControls(store, actions);

  store.watch(["catalog"], ({ datasets }) => {
    const syntheticOptions = ["sides", "gauss", "moons", "circle"].map((name) => {
      const { label, about, thumbnail = { x: [], y: [] } } = getCatalogEntry(store, "datasets", name);
      const data = { name, size: 30, test_share: 0, standardize: name !== "sides" };
      return { label, about, data, draw: createScatterThumbnail(thumbnail.x, thumbnail.y, 1.3, 5) };
    });
    const gateOptions = Object.entries(GATE_OUTPUTS).map(([name, y]) => ({
      label: GATE_LABELS[name],
      about: t("The four rows of its truth table, as points."),
      data: { name: "inline", x: GATE_INPUTS, y },
      draw: createScatterThumbnail(GATE_INPUTS, y, 5, 10, GATE_LABELS[name]),
    }));
    const twoPointData = {
      name: "inline",
      x: [
        [-1, -1],
        [1, 1],
      ],
      y: [0, 1],
    };
    const about = t("Start from two points, and place the rest yourself.");
    const customOption = {
      label: t("Custom data"),
      about,
      data: twoPointData,
      draw: createScatterThumbnail(twoPointData.x, twoPointData.y, 6, 13),
    };
    mountDatasetPicker(root, store, actions, [...syntheticOptions, ...gateOptions, customOption]);

    const perceptron = getCatalogEntry(store, "kinds", "perceptron");
    const form = groupControls([
      createEntryControls(datasets, "data.name", ({ settings }) =>
        settings
          .filter(({ name }) => VISIBLE_SETTINGS.includes(name))
          .map((setting) => createField(setting, `data.${setting.name}`)),
      ),
      createField(getByName(perceptron.settings, "seed")),
    ]);
    queryRequired(root, ".thumbnails").after(form.element);
    queryRequired(root, ".rule").append(createFormula("kinds", perceptron));
    store.watch(["spec"], form.show);
  });
}

function createScatterThumbnail(
  x: number[][],
  y: number[],
  radius: number,
  margin: number,
  name = "",
): DrawFunction {
  const extent = [0, 1].flatMap((axis) => getMinMax(x.map((point) => point[axis])));
  return (context, box) => {
    const toPixels = createScale(
      insetBox(box, { left: margin, right: margin, top: margin, bottom: margin }),
      extent,
    );
    for (const [index, [x1, x2]] of x.entries()) drawPoint(context, toPixels(x1, x2), radius, y[index]);
    drawLabel(context, name, box.width / 2, box.height / 2);
  };
}
