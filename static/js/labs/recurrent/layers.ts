/** Helpers for a spec's recurrent layer. It consumes the time dimension, so a spec has at most one. */

import type { CatalogEntry, SettingValue, Spec } from "../../api/types.ts";

/** @param entries the catalog's layer entries */
export const filterRecurrentEntries = (entries: CatalogEntry[]) =>
  entries.filter(({ group }) => group === "recurrent");

/** Returns the index of the spec's recurrent layer, or −1 if it has none. */
export function findRecurrentLayerIndex({ layers }: Spec, entries: CatalogEntry[]) {
  const types = filterRecurrentEntries(entries).map(({ name }) => name);
  return layers.findIndex(({ type }: Spec) => types.includes(type));
}

/** An LSTM gets a high forget bias, so that its forget gate starts open. */
export function createRecurrentLayer(type: string, units = 16): Spec {
  return { type, units, ...(type === "lstm" && { forget_bias: 5 }) };
}

/** Returns a copy of `spec` with one field of the recurrent layer changed. */
export function withRecurrentField(
  spec: Spec,
  entries: CatalogEntry[],
  name: string,
  value: SettingValue,
): Spec {
  const layerIndex = findRecurrentLayerIndex(spec, entries);
  const oldLayer = spec.layers[layerIndex];
  if (oldLayer?.[name] === value) return spec;
  const layer =
    name === "type" ? createRecurrentLayer(String(value), oldLayer?.units) : { ...oldLayer, [name]: value };
  const layers = oldLayer ? spec.layers.with(layerIndex, layer) : [layer];
  return { ...spec, layers, weights: undefined, silenced: undefined };
}
