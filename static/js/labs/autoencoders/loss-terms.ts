import { t } from "../../lib/i18n.ts";
import { getPalette } from "../../plot/colors.ts";

/** Returns the terms of the training objective, each with its metric name. */
export function getLossTerms() {
  const { foreground, classes } = getPalette();
  return [
    { metric: "train_loss", name: t("reconstruction"), color: foreground },
    { metric: "sparsity_loss", name: t("sparsity"), color: classes[0] },
    { metric: "contraction_loss", name: t("contraction"), color: classes[3] },
    { metric: "weight_loss", name: t("weights"), color: classes[7] },
  ];
}
