import { createNoResponseError } from "../../api/client.ts";
import type { initLab } from "../../shell/lab.ts";
import { createFatalErrorHandler } from "../../shell/page.ts";
import type { ComparisonStore } from "./state.ts";

/**
 * Adds comparisons to a lab. Their module loads while the lab's own run starts. The template must include
 * partials/compare.html, and partials/compare-tools.html in the playback bar.
 * @param labElement the element that a comparison replaces
 * @returns the store of the displayed comparison
 */
export async function addComparisons(
  lab: ReturnType<typeof initLab>,
  labElement: HTMLElement,
): Promise<ComparisonStore> {
  // The main run is about to overwrite the URL, so track the last fragment that the user navigated to.
  let { hash } = location;
  addEventListener("hashchange", () => {
    hash = location.hash;
  });
  const modulePromise = import("./compare.ts");
  modulePromise.catch(() => createFatalErrorHandler(lab.store)(createNoResponseError()));
  return (await modulePromise).mountComparison(lab, labElement, () => hash);
}
