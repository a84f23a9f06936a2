import { queryRequired } from "../../lib/dom.ts";
import type { ClassroomStore } from "../state.ts";
import type { TeacherController } from "../types.ts";

const DEFAULT_TAB = "dashboard";

/** Switches between a room's tabs. The store's `tab` is synchronized with the URL's `tab` parameter. */
export function mountTabs(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const buttons = [...root.querySelectorAll("button")];

  function readTabFromUrl() {
    const tab = new URLSearchParams(location.search).get("tab");
    return buttons.find(({ value }) => value === tab)?.value ?? DEFAULT_TAB;
  }

  for (const button of buttons) button.onclick = () => store.set({ tab: button.value });
  addEventListener("popstate", () => store.set({ tab: readTabFromUrl() }));
  store.set({ tab: readTabFromUrl() });
  store.watch(["tab"], (tab) => {
    if (tab !== readTabFromUrl()) {
      const url = new URL(location.href);
      url.searchParams.set("tab", tab);
      history.pushState(null, "", url);
    }
    controller.select({});
    for (const button of buttons) {
      button.ariaPressed = String(button.value === tab);
      queryRequired(document, `#${button.value}`).hidden = button.value !== tab;
    }
  });
}
