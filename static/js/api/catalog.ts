/** Catalog lookups. */

import type { CatalogEntry } from "./types.ts";

/** Returns the entry or setting called `name`, which must exist. */
export function getByName<Named extends { name: string }>(items: Named[], name: string) {
  return items.find((item) => item.name === name) as Named;
}

/** Returns the entries called `names`, in the order of `names`. */
export function selectByNames(entries: CatalogEntry[], names: string[]) {
  return names.map((name) => getByName(entries, name));
}

/** Returns a layer spec with explicit defaults, because maxout's output width depends on its setting. */
export function createLayerSpec({ name, settings }: CatalogEntry) {
  return { type: name, ...Object.fromEntries(settings.map((setting) => [setting.name, setting.default])) };
}
