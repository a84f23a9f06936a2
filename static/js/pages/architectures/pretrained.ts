import { createInferenceController } from "../../labs/architectures/controller.ts";
import { mountFeatureMaps } from "../../labs/architectures/feature-maps.ts";
import { mountPhotoPicker } from "../../labs/architectures/photo.ts";
import { mountPredictions } from "../../labs/architectures/predictions.ts";
import type { ArchitecturesState } from "../../labs/architectures/state.ts";
import { mountWeightsDownload } from "../../labs/architectures/weights-download.ts";
import { queryRequired } from "../../lib/dom.ts";
import { mountNotifications } from "../../panels/notifications.ts";
import { fetchIntoStore, initPage, mountViews } from "../../shell/page.ts";

export const store = initPage<ArchitecturesState>();
const actions = createInferenceController(store);
const resultsElement = queryRequired(document, ".inference-results");

fetchIntoStore(store, "photos", "/resnet18/photos");
mountViews(
  {
    notices: mountNotifications,
    weights: mountWeightsDownload,
    photo: mountPhotoPicker,
    guesses: mountPredictions,
    maps: mountFeatureMaps,
  },
  store,
  actions,
);
store.watch(["busy"], (busy) => Object.assign(resultsElement, { hidden: false, ariaBusy: String(busy) }));
