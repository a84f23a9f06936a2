import { createRemoveButton } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { navigateTo } from "../../run/restore.ts";
import type { ClassroomStore } from "../state.ts";
import type { PageLocation } from "./presence.ts";
import { getOpenLocations, hasUserInteracted } from "./presence.ts";
import { readSavedLocations, updateSavedLocations } from "./saved-work.ts";

/**
 * Toolbar with links back to the pages that a student was redirected from.
 * @returns a function that saves the current location and then navigates; it returns false if saving failed
 */
export function mountSavedLocations(
  root: HTMLElement,
  store: ClassroomStore,
  userId: string,
): (url: string) => boolean {
  const initialUrl = location.href;
  const reopenButton = queryRequired(root, "[name=sent]");
  const isInitialUrl = (url: string) => new URL(url, initialUrl).href === initialUrl;

  function saveAndNavigate(url: string) {
    const isUnmodified =
      !hasUserInteracted() && (isInitialUrl("/") || isInitialUrl(sessionStorage.getItem("given") ?? "/"));
    const locationsToSave = isUnmodified ? [] : getOpenLocations();
    try {
      store.set({ savedLocations: updateSavedLocations(userId, locationsToSave, url) });
      sessionStorage.setItem("given", url === store.get("directives")?.sent?.address ? url : "/");
    } catch {
      root.hidden = false; // localStorage is full, so let the student decide when to navigate.
      return false;
    }
    navigateTo(url);
    return true;
  }

  function createChip({ title, address: url, epoch }: PageLocation, index: number) {
    const locationLabel = epoch ? t("{title}, epoch {epoch}", { title, epoch }) : title;
    const tip = t("Return to where you were. What is on screen now is kept too.");
    return createElement(
      "span",
      {},
      createElement(
        "button",
        { type: "button", class: "chip", "data-tip": tip, onclick: () => saveAndNavigate(url) },
        index ? locationLabel : t("Back to my work: {where}", { where: locationLabel }),
      ),
      createRemoveButton(t("Discard this work."), () =>
        store.set({ savedLocations: updateSavedLocations(userId, [], url) }),
      ),
    );
  }

  reopenButton.onclick = () => {
    const { address: url } = requireValue(store.get("directives")?.sent);
    if (!saveAndNavigate(url)) navigateTo(url);
  };
  store.set({ savedLocations: readSavedLocations(userId) });
  store.watch(["savedLocations", "directives"], (locations: PageLocation[], directives) => {
    const sentPage = directives?.sent;
    root.hidden = !locations.length && !sentPage;
    reopenButton.hidden = !sentPage;
    setText(queryRequired(root, "p"), sentPage ? t("Your teacher sent: {title}", sentPage) : "");
    queryRequired(root, ".location-list").replaceChildren(...locations.map(createChip));
  });
  return saveAndNavigate;
}
