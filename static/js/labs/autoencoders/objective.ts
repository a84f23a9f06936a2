import type { Run } from "../../api/types.ts";
import { getKindSettings, mountForm } from "../../controls/form.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import { supportsSparsity } from "./architecture-form.ts";
import { getLossTerms } from "./loss-terms.ts";
import type { AutoencoderStore } from "./state.ts";

/** Shows the loss terms, and the corruption and regularization settings, which can change during training. */
export function mountObjective(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const bar = queryRequired(root, ".stacked-bar");
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  bar.append(...getLossTerms().map(() => createElement("i")));

  store.watch(["run", "theme"], ({ metrics }: Run) => {
    const terms = getLossTerms().map((term) => ({ ...term, value: metrics[term.metric] ?? 0 }));
    const total = terms.reduce((sum, { value }) => sum + value, 0);
    for (const [index, { style }] of bar.querySelectorAll("i").entries())
      Object.assign(style, {
        width: `${(100 * terms[index].value) / total}%`,
        background: terms[index].color,
      });
    const legendItems: LegendItem[] = terms.map(({ name, value, color }) => ({
      ...{ name: `${name} ${value ? formatNumber(value) : 0}`, shape: "dot", fill: color },
    }));
    const { sensitivity } = metrics;
    showLegend(
      sensitivity == null
        ? legendItems
        : [...legendItems, t("Encoder sensitivity: {value}", { value: formatNumber(sensitivity) })],
    );
  });

  mountForm(root, store, (catalog) => {
    const { createField } = createSpecControls(store, actions);
    const settings = getKindSettings(catalog, "autoencoder");
    const [sparsity, target] = [createField(settings.sparsity), createField(settings.sparsity_target)];
    const disabledNote = createElement("p", { class: "note" }, t("It needs sigmoid latent units."));
    sparsity.element.append(disabledNote);
    return [
      createField(settings.corruption),
      createField(settings.noise),
      {
        element: sparsity.element,
        show(spec) {
          sparsity.show(spec);
          disabledNote.hidden = supportsSparsity(spec.layers);
          for (const input of sparsity.element.querySelectorAll("input"))
            input.disabled = !disabledNote.hidden;
        },
      },
      {
        element: target.element,
        show(spec) {
          target.show(spec);
          target.element.hidden = !spec.sparsity;
        },
      },
      createField(settings.contraction),
      createField(settings["penalty.l2"]),
    ];
  });
}
