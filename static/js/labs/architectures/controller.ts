import { getErrorMessage, requestJson } from "../../api/client.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import {
  createLinkErrorNotification,
  readUrlFragment,
  replaceUrl,
  subscribeToUrl,
} from "../../state/url-state.ts";
import { decodeBitmaps } from "./bitmaps.ts";
import type { ArchitecturesStore } from "./state.ts";

const DEFAULTS = { photo: "cat", stage: "stem" };
const MAX_UPLOAD_MEGABYTES = 16;

/**
 * Keeps the store's `inference` in sync with `spec.photo`, which is a bundled photo's name or an uploaded
 * File.
 */
export function createInferenceController(store: ArchitecturesStore) {
  const edit: Actions["edit"] = (changes) =>
    store.set({ spec: { ...store.get("spec"), ...changes }, error: null });
  let requestedPhoto: string | File | undefined;
  const requestTracker = createRequestTracker();
  let displayedPhoto: string | File = DEFAULTS.photo;

  async function requestInference(photo: string | File) {
    if (!(photo instanceof File))
      return requestJson("POST", `/resnet18/look?photo=${encodeURIComponent(photo)}`);
    if (photo.size <= MAX_UPLOAD_MEGABYTES * 2 ** 20) return requestJson("POST", "/resnet18/look", photo);
    throw new Error(
      t("The file exceeds the limit of {max} MB. Save a smaller copy as a JPEG.", {
        max: MAX_UPLOAD_MEGABYTES,
      }),
    );
  }

  async function loadPhoto(photo: string | File) {
    requestedPhoto = photo;
    const isLatest = requestTracker.startRequest();
    store.set({ busy: true });
    try {
      const inference = await requestInference(photo);
      if (!isLatest()) return;
      displayedPhoto = photo;
      store.set({
        inference,
        photoBitmap: decodeBitmaps(inference.photo, 3)[0],
        selectedPrediction: 0,
        busy: false,
      });
    } catch (error) {
      if (!isLatest()) return;
      edit({ photo: displayedPhoto });
      store.set({ busy: false, error: { text: getErrorMessage(error) } });
    }
  }

  function loadFromUrl() {
    edit(DEFAULTS);
    try {
      edit(readUrlFragment());
    } catch (error) {
      store.set({ error: createLinkErrorNotification(error) });
    }
  }

  subscribeToUrl(loadFromUrl);
  store.watch(["spec", "status"], ({ photo, stage }, { state }) => {
    if (state !== "ready") return;
    if (photo !== requestedPhoto) loadPhoto(photo);
    replaceUrl(null, `#${encodeFragment({ photo: photo instanceof File ? null : photo, stage })}`);
  });
  return { edit } as Actions;
}
