import type { Catalog } from "../../api/types.ts";
import { showSourceDialog } from "../../controls/formula.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { throttleByCpuShare } from "../../lib/throttle.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Comparison } from "./comparison-model.ts";
import { createAnnotatedFormula } from "./formula-values.ts";
import type { OptimizersStore } from "./state.ts";
import { buildArrows, drawArrows, toLegendItems } from "./update-vectors.ts";

/**
 * Shows the selected member's next update: its components as arrows, and its update rule with the values
 * substituted.
 */
export function mountOptimizerUpdate(root: HTMLElement, store: OptimizersStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement), 0.03);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  const renderFormula = createAnnotatedFormula(queryRequired(root, ".worked-example"));
  const [badge, note] = [queryRequired(root, ".badge"), queryRequired(root, ".note")];
  // Throttled, because 40 updates per second are unreadable and MathML layout is slow.
  const throttle = throttleByCpuShare(0.03);

  store.watch(
    ["comparison", "members", "lossSurface", "catalog", "theme"],
    ({ selected }: Comparison, { info }, { extent, axes }, { optimizers }: Catalog) => {
      const updateInfo = selected.state === "diverged" ? undefined : info[selected.index]?.update;
      const entry = optimizers.find(({ name }) => name === selected.spec.optimizer.type);
      root.classList.toggle("stopped", !updateInfo?.step);
      setText(badge, selected.letter);
      badge.style.setProperty("--series-color", `var(--class-${selected.colorIndex})`);
      setText(note, t("{name}; pairs are {x} above {y}", { name: selected.name, x: axes[0], y: axes[1] }));
      if (!entry) return;
      queryRequired(root, ".link").onclick = () => showSourceDialog("optimizers", entry);
      if (!updateInfo?.step) return;

      const arrows = buildArrows(updateInfo, axes);
      render((context, box) => drawArrows(context, box, arrows, extent));
      throttle(() => {
        showLegend(toLegendItems(arrows));
        renderFormula(entry, updateInfo.numbers, Boolean(selected.spec.optimizer.eps_in_root));
      });
    },
  );
}
