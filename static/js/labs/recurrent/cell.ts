import type { Visualization } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { drawCell, formatCellValue } from "./cell-diagram.ts";
import type { RecurrentStore } from "./state.ts";

const INDEX_SETTINGS = [
  {
    name: "step",
    label: t("Time step"),
    about: t("The time step to inspect. You can also click the unrolled network."),
  },
  { name: "unit", label: t("Unit"), about: t("The unit to inspect. Each is one row of the heat maps.") },
];

/** Shows one unit at one time step, annotated with its values. */
export function mountCellPanel(root: HTMLElement, store: RecurrentStore) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas);
  let indexInputs: { limits: string; inputs: ReturnType<typeof createInput>[] } = { limits: "", inputs: [] };

  function createIndexInputs(limits: number[]) {
    const inputs = INDEX_SETTINGS.map((setting, index) => {
      const range = { min: 1, max: limits[index] };
      const slider = limits[index] > 1 ? { ...range, log: false } : undefined;
      return createInput({ ...setting, ...range, type: "integer", default: 1, slider }, (value) =>
        store.set({ [setting.name]: value }),
      );
    });
    queryRequired(root, ".pickers").replaceChildren(...inputs.map(({ element }) => element));
    return { limits: String(limits), inputs };
  }

  bindEmptyState(root, store, "steps");
  store.set({ step: 2, unit: 1 });
  store.watch(
    ["steps", "step", "unit", "theme"],
    ({ arrays }: Visualization, requestedStep, requestedUnit) => {
      const [unitCount, stepCount] = arrays.h.shape;
      const [step, unit] = [Math.min(requestedStep, stepCount), Math.min(requestedUnit, unitCount)];
      if (indexInputs.limits !== String([stepCount, unitCount]))
        indexInputs = createIndexInputs([stepCount, unitCount]);
      indexInputs.inputs[0].show(step);
      indexInputs.inputs[1].show(unit);

      const index = (unit - 1) * stepCount + step - 1;
      const names = ["f", "i", "g", "o", "c", "h"].filter((name) => arrays[name]);
      const current = {
        x: arrays.x.data[step - 1],
        ...Object.fromEntries(names.map((name) => [name, arrays[name].data[index]])),
      };
      const previous = Object.fromEntries(
        names.map((name) => [name, step > 1 ? arrays[name].data[index - 1] : 0]),
      );
      const values = Object.entries(current).map(([name, value]) => `${name} = ${formatCellValue(value)}`);
      canvas.ariaLabel = t("Unit {unit} at step {step}: {values}", { unit, step, values: values.join(", ") });
      setText(
        queryRequired(root, "header .note"),
        arrays.f ? t("three gates control the cell state") : t("no gates: the state is overwritten"),
      );
      render((context, box) => drawCell(context, box, current, previous));
    },
  );
}
