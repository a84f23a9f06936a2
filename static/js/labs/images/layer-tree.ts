/** Treats layers as a tree, because blocks contain nested layer lists. A path has the form "2.layers.0". */

import type { Spec } from "../../api/types.ts";
import { getAtPath, replaceAtPath } from "../../controls/spec-binding.ts";

/** `branch` names a nested list, and is set only on that list's first layer. */
export type LayerNode = { path: string; layer: Spec; depth: number; branch: string };

/** Lists all layers in pre-order. */
export function flattenLayers(layers: Spec[], prefix = "", depth = 0, branch = ""): LayerNode[] {
  return layers.flatMap((layer, index) => {
    const path = `${prefix}${index}`;
    const branches = Object.keys(layer.branches ?? []).map((branchIndex) => `branches.${branchIndex}`);
    const descendants = ["layers", "shortcut", ...branches].flatMap((name) =>
      flattenLayers(getAtPath(layer, name) ?? [], `${path}.${name}.`, depth + 1, name),
    );
    return [{ path, layer, depth, branch: index ? "" : branch }, ...descendants];
  });
}

/** Returns the path `offset` positions later in the same list. */
export function getSiblingPath(path: string, offset: number) {
  return path.replace(/\d+$/, (index) => String(Number(index) + offset));
}

/** Returns a copy of `layers` with `deleteCount` layers at `path` replaced by `insertedLayers`. */
export function spliceLayers(
  layers: Spec[],
  path: string,
  deleteCount: number,
  ...insertedLayers: Spec[]
): Spec[] {
  const keys = path.split(".");
  const index = Number(keys.pop());
  const siblings = keys.length ? getAtPath(layers, keys.join(".")) : layers;
  return replaceAtPath(layers, keys, siblings.toSpliced(index, deleteCount, ...insertedLayers));
}
