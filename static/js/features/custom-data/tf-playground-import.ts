/** Imports TensorFlow Playground links, from this page's URL fragment or from a paste. */

import { requestJson } from "../../api/client.ts";
import { getHiddenNamesFromUrl, hideControls } from "../../controls/visibility.ts";
import { t } from "../../lib/i18n.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import { createLinkErrorNotification } from "../../state/url-state.ts";

// No spec field has any of these names, and a spec's seed is an integer.
const TF_PLAYGROUND_PATTERN =
  /(?:#|&|&amp;)(?:(?:activation|dataset|problem|noise|regularization|discretize|x|y|[a-z]+[A-Z]\w*|\w+_hide)=|seed=0\.)/;

export const isPlaygroundLink = (text: string) =>
  /^\S*#\S*$/.test(text.trim()) && TF_PLAYGROUND_PATTERN.test(text);

export function openPlaygroundLink(link: string) {
  const query = new URLSearchParams(location.search);
  query.delete("hide");
  history.pushState(null, "", `/?${query}${link.trim().slice(link.trim().indexOf("#"))}`);
  location.reload();
}

/**
 * Rewrites a TensorFlow Playground fragment in the URL as a glassnet link. Resolves to the values to set in
 * the lab's store.
 */
export async function importPlaygroundUrl() {
  addEventListener("hashchange", (event) => {
    if (!isPlaygroundLink(location.hash)) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  if (!isPlaygroundLink(location.hash)) return {};
  const url = new URL(location.href);
  try {
    const { spec, ignored, show_test, ...rest } = await requestJson("POST", "/imports/playground", {
      url: url.hash,
    });
    hideControls(rest.hide);
    if (rest.hide.length) url.searchParams.set("hide", String([...getHiddenNamesFromUrl(), ...rest.hide]));
    url.hash = encodeFragment(spec);
    const title = t("Opened from TensorFlow Playground");
    const text = t("These settings were ignored: {names}.", { names: ignored.join(", ") });
    return { showTest: show_test, error: ignored.length ? { title, text, isWarning: true } : null };
  } catch (error) {
    url.hash = "";
    return { error: createLinkErrorNotification(error) };
  } finally {
    history.replaceState(null, "", url);
  }
}
