/** Loads a lab's `index.ts` by the package name in the manifest, so that shared code imports no lab. */

import { createNoResponseError } from "../api/client.ts";
import type { LabEntry } from "../api/lab-catalog.ts";
import { listLabs, loadLabCatalog } from "../api/lab-catalog.ts";
import type { CatalogEntry, Spec } from "../api/types.ts";
import type { Thumbnail } from "../plot/thumbnail.ts";
import type { SweepParameter } from "./compare/parameters.ts";

/** The default export of `labs/NAME/index.ts`. */
export type LabModule = {
  /** Thumbnails for the teacher's dashboard, in priority order. */
  thumbnails?: Thumbnail[];
  /** The thumbnail for each run's cell in a comparison. */
  comparisonThumbnail?: Thumbnail;
  /** Replaces the sweep parameters of dense layers. It returns `undefined` if it does not apply to `specs`. */
  listLayerParameters?: (layerEntries: CatalogEntry[], specs: Spec[]) => SweepParameter[] | undefined;
  /** By lab path: builds a spec from a link's fields, where the manifest's `default_spec` is not sufficient. */
  specCompleters?: Record<string, (fields: Spec) => Spec>;
};

const modulesByPackage = new Map<string, LabModule>();

/** Loads the lab catalog, then the module of every lab that satisfies `predicate`. */
export async function loadLabModules(predicate: (lab: LabEntry) => boolean = () => true): Promise<void> {
  await loadLabCatalog();
  await Promise.all(listPackageNames(listLabs().filter(predicate)).map(importLabModule));
}

/** Returns the loaded modules in manifest order, regardless of the order in which they loaded. */
export function listLoadedLabModules(): LabModule[] {
  return listPackageNames(listLabs()).flatMap((name) => modulesByPackage.get(name) ?? []);
}

function listPackageNames(labs: LabEntry[]) {
  return [...new Set(labs.flatMap((lab) => lab.script_package ?? []))];
}

async function importLabModule(packageName: string) {
  try {
    // esbuild expands the template literal as a glob, and emits a chunk for each match.
    modulesByPackage.set(packageName, (await import(`../labs/${packageName}/index.ts`)).default);
  } catch (cause) {
    throw Object.assign(createNoResponseError(), { cause });
  }
}
