import { queryRequired } from "../lib/dom.ts";
import { getCurrentLink } from "../run/restore.ts";
import type { Store } from "../state/store.ts";
import { registerLabHandlers } from "./lab-interface.ts";

/** Binds the theme and language switches in the page header. */
export function mountHeader(root: HTMLElement, store: Store) {
  const themeButton = queryRequired(root, "#theme");

  function applyTheme(theme: string | undefined) {
    document.documentElement.dataset.theme = theme;
    themeButton.ariaPressed = String(theme === "dark");
    store.set({ theme });
  }

  applyTheme(document.documentElement.dataset.theme);
  registerLabHandlers({ setTheme: applyTheme });
  themeButton.onclick = () => {
    applyTheme(store.get("theme") === "dark" ? "light" : "dark");
    localStorage.setItem("theme", store.get("theme"));
  };

  // Switching language preserves the run's current step.
  for (const link of root.querySelectorAll("a")) {
    if (!link.hreflang) continue;
    link.onclick = link.onpointerdown = () => {
      const query = new URLSearchParams(location.search);
      query.set("lang", link.hreflang);
      Object.assign(link, { search: query, hash: getCurrentLink() });
    };
  }
}
