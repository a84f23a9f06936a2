import type { Catalog } from "../api/types.ts";
import { createElement } from "../lib/dom.ts";
import type { Store } from "../state/store.ts";
import type { Control } from "./field.ts";
import { groupControls } from "./spec-binding.ts";

/** Appends controls to `root` once the catalog has loaded, and keeps them in sync with the spec. */
export function mountForm(root: HTMLElement, store: Store, buildControls: (catalog: Catalog) => Control[]) {
  let form: Control | undefined;
  store.watch(["spec", "catalog"], (spec, catalog) => {
    if (!form) {
      form = groupControls(buildControls(catalog));
      root.append(form.element);
    }
    form.show(spec);
  });
}

/** Returns the settings of a run kind, keyed by path. */
export function getKindSettings({ kinds }: Catalog, kind: string) {
  const settings = kinds.find(({ name }) => name === kind)?.settings ?? [];
  return Object.fromEntries(settings.map((setting) => [setting.name, setting]));
}

/** Creates a collapsible section of controls. */
export function createSection(title: string, description: string, controls: Control[]) {
  const details = createElement("details", {}, createElement("summary", { "data-tip": description }, title));
  details.ontoggle = () => details.open && details.scrollIntoView({ block: "nearest" });
  return groupControls([groupControls(controls)], details);
}
