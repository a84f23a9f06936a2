/** Labels, colors and descriptions of the pretraining stages. */

import { t } from "../../lib/i18n.ts";
import { getPalette } from "../../plot/colors.ts";

/** Identifies one of the two networks. */
export type NetworkVariant = "pretrained" | "random";

/** Labels of the layer roles in the `stages` visualization. */
export const ROLE_LABELS: Record<string, string> = {
  waiting: t("waiting"),
  encoding: t("encoding"),
  frozen: t("frozen"),
  learning: t("learning"),
  absent: t("not attached"),
};

/** Lists the two networks. `prefix` is the prefix of a network's metric names. */
export function listVariants(): { variant: NetworkVariant; prefix: string; name: string; color: string }[] {
  const [orange, blue] = getPalette().classes;
  return [
    { variant: "pretrained", prefix: "", name: t("Pretrained"), color: blue },
    { variant: "random", prefix: "random_", name: t("Random initialization"), color: orange },
  ];
}

/** @param roles one per layer, with the output layer last */
export function describeStage(variant: NetworkVariant, roles: string[]) {
  const layerNumber = roles.indexOf("encoding") + 1;
  if (variant === "random")
    return roles[0] === "waiting"
      ? t("The same network, with the same initial weights. It starts when supervised training begins.")
      : t("All its layers learn from the labels at once, with no pretraining.");
  if (layerNumber === 1)
    return t("Layer 1 and a decoder learn to reconstruct the images. No labels are used.");
  if (layerNumber)
    return t("Layer {below} is frozen. Layer {number} and a new decoder learn to reconstruct its output.", {
      number: layerNumber,
      below: layerNumber - 1,
    });
  return roles[0] === "frozen"
    ? t("The decoders are discarded. The output layer is attached, and it alone trains on the labels.")
    : t("Fine-tuning: every layer is unfrozen, and the whole network trains on the labels.");
}
