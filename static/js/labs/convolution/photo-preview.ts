import { requireValue } from "../../lib/assertions.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createCoalescedRequest } from "./latest-request.ts";
import { createNumberGrid } from "./number-grid.ts";
import { getChannelCount, getKernels, isOneDimensional } from "./presets.ts";
import type { ConvolutionStore } from "./state.ts";

/** Applies the same operation to a sample photo, while the input is a single-channel grid. */
export function mountPhotoPreview(root: HTMLElement, store: ConvolutionStore) {
  const requestPreview = createCoalescedRequest(store, "/convolve", "sample");

  store.watch(["requestedSpec"], (spec) => {
    root.hidden = isOneDimensional(spec) || Boolean(spec.input.photo) || getChannelCount(spec) > 1;
    if (!root.hidden) requestPreview({ ...spec, kernel: getKernels(spec)[0][0], input: { photo: "cat" } });
  });
  store.watch(["sample", "theme"], ({ input, output, photo }) => {
    const inputGrid = createNumberGrid(input[0], { label: t(requireValue(photo).label), asImage: true });
    const outputGrid = createNumberGrid(output as number[][], { label: t("Output"), asImage: true });
    queryRequired(root, ".number-grids").replaceChildren(inputGrid.container, outputGrid.container);
    queryRequired(root, ".note").textContent = t(requireValue(photo).credit);
  });
}
