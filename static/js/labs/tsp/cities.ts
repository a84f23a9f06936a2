/** The TSP lab's side panels: city layouts, and the network's settings. */

import type { Setting } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { mountKindSettings } from "../../controls/kind-settings.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import type { TspStore } from "./state.ts";

const CITY_COUNT_SETTING: Setting = {
  name: "count",
  label: t("Number of cities"),
  about: t("Changing it lays out a new map."),
  type: "integer",
  ...{ default: 8, min: 3, max: 30, slider: { min: 3, max: 30, log: false } },
};

const sampleUniform = (low: number, high: number) => low + Math.random() * (high - low);
/** Returns the point at `fraction` of a full turn, from 0 to 1, on a circle centered in the map. */
const getPointOnRing = (fraction: number) => [
  50 + 45 * Math.sin(2 * Math.PI * fraction),
  50 + 45 * Math.cos(2 * Math.PI * fraction),
];

const LAYOUTS: { label: string; getPosition: (city: number, count: number) => number[] }[] = [
  { label: t("Scatter"), getPosition: () => [sampleUniform(2, 98), sampleUniform(2, 98)] },
  { label: t("Ring"), getPosition: (city, count) => getPointOnRing(city / count) },
  {
    label: t("Clusters"),
    getPosition: (city) =>
      getPointOnRing(city / 3).map((coordinate) => 0.7 * coordinate + sampleUniform(0, 30)),
  },
];

export function mountCityLayouts(root: HTMLElement, store: TspStore, actions: Actions) {
  let [selectedLayout] = LAYOUTS;

  function generateCities(length: number) {
    actions.edit({
      cities: Array.from({ length }, (_, city) => selectedLayout.getPosition(city, length).map(Math.round)),
    });
  }

  const countInput = createInput(CITY_COUNT_SETTING, generateCities);
  const buttons = LAYOUTS.map((layout) => {
    function handleClick() {
      selectedLayout = layout;
      generateCities(store.get("spec").cities.length);
    }
    return createElement("button", { type: "button", class: "chip", onclick: handleClick }, layout.label);
  });
  const layouts = createElement("div", { class: "layouts" }, ...buttons);
  root.append(
    createElement("div", { class: "fields", "data-control": "cities" }, layouts, countInput.element),
  );
  store.watch(["spec"], (spec) => countInput.show(spec.cities.length));
}

export function mountTspSettings(root: HTMLElement, store: TspStore, actions: Actions) {
  const { createField } = createSpecControls(store, actions);
  queryRequired(root, "header button").onclick = () => {
    actions.edit({ seed: (store.get("spec").seed + 1) % 2 ** 32 });
    actions.play();
  };
  mountKindSettings(root, store, "tour", (getSetting, formula) => [
    ...["distance_weight", "self_excitation", "seed"].map((name) => createField(getSetting(name))),
    formula,
  ]);
}
