import type { Catalog, CatalogEntry, Spec } from "../api/types.ts";
import type { Control } from "../controls/field.ts";
import { createSpecControls } from "../controls/spec-binding.ts";
import { createElement, getCssVariable, markSelected, queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import type { Actions } from "../run/actions.ts";
import type { Store } from "../state/store.ts";
import { describeRowCount } from "./row-summary.ts";

const THUMBNAIL_SIZE = 96;
const CUSTOM_GROUPS = ["drawing", "table"];

/**
 * Restarts the run on another dataset. The stop condition keeps its epoch.
 * @param hasSameMetrics if false, a stop condition on a metric is removed, with a notification
 */
export function selectDataset(store: Store, actions: Actions, data: Spec, hasSameMetrics: boolean = false) {
  const previousStopCondition = store.get("spec").target;
  const needsValidation =
    previousStopCondition?.patience || previousStopCondition?.metric?.startsWith("validation");
  const needsSameMetrics = previousStopCondition?.metric && previousStopCondition.metric !== "train_loss";
  const losesMetric = (needsSameMetrics && !hasSameMetrics) || (needsValidation && !data.validation_share);
  const target = losesMetric
    ? (previousStopCondition.epoch && { epoch: previousStopCondition.epoch }) || undefined
    : previousStopCondition;
  // The output, loss and weights of the previous task may be invalid for the new one.
  actions.edit({ data, output: undefined, loss: undefined, weights: undefined, target }, { restart: true });
  const text = t(
    "The stop condition's metric was removed, because this data has other metrics. See Stop at.",
  );
  if (losesMetric) store.set({ error: { text, isWarning: true } });
}

/** Shows the datasets as thumbnails, and the settings of the selected one. */
export function mountDatasetPanel(root: HTMLElement, store: Store, actions: Actions) {
  const tabs = [...queryRequired(root, ".tabs").querySelectorAll("button")];
  const thumbnailContainer = queryRequired(root, ".thumbnails");
  const customActions = queryRequired(root, ".custom-data-actions");
  const { createField, createEntryControls } = createSpecControls(store, actions);
  let entries: CatalogEntry[] = [];
  let settings: Control;
  let selectedName = "";
  /** Drawn points and column selections by dataset name, restored when that dataset is selected again. */
  const customSpecsByName: Map<string, Spec> = new Map();

  function showGroup(group: string) {
    markSelected(tabs, group);
    customActions.hidden = group === "yours";
    queryRequired(customActions, "[name=draw]").onclick = () =>
      selectCustomDataset(group === "curve" ? "drawn_curve" : "drawn_points");
    for (const button of thumbnailContainer.querySelectorAll("button"))
      button.hidden = button.dataset.group !== group;
  }

  function selectCustomDataset(name: string) {
    const button = queryRequired(thumbnailContainer, `[value=${name}]`);
    showGroup("yours");
    button.focus();
    button.click();
  }

  const isCustom = (name: string) =>
    entries.some((entry) => entry.name === name && CUSTOM_GROUPS.includes(entry.group));

  function selectEntry(entry: CatalogEntry) {
    const previousData = store.get("spec").data;
    if (previousData.name === entry.name) return;
    if (isCustom(previousData.name)) customSpecsByName.set(previousData.name, previousData);
    const previousEntry = [entry.name, previousData.name].some(isCustom)
      ? null
      : entries.find(({ name }) => name === previousData.name);
    const retainedNames = previousEntry ? entry.settings.map(({ name }) => name) : [];
    if (previousEntry && getDimensionCount(previousEntry) === getDimensionCount(entry))
      retainedNames.push("inputs");
    const data = {
      name: entry.name,
      ...Object.fromEntries(retainedNames.map((name) => [name, previousData[name]])),
    };
    selectDataset(
      store,
      actions,
      customSpecsByName.get(entry.name) ?? data,
      previousEntry?.group === entry.group,
    );
  }

  function createThumbnailButton(entry: CatalogEntry) {
    const { name, label, about, group } = entry;
    return createElement(
      "button",
      {
        type: "button",
        value: name,
        "aria-label": label,
        "data-group": isCustom(name) ? "yours" : group,
        "data-tip": `${label}\n${about}`,
        onclick: () => selectEntry(entry),
      },
      createElement("canvas", {
        width: THUMBNAIL_SIZE,
        height: THUMBNAIL_SIZE,
        role: "img",
        "aria-label": about,
      }),
      isCustom(name) && createElement("span", {}, label),
    );
  }

  for (const tab of tabs) tab.onclick = () => showGroup(tab.value);

  store.watch(["catalog"], ({ datasets }: Catalog) => {
    entries = datasets.filter((entry) => entry.thumbnail);
    settings = createEntryControls(datasets, "data.name", (entry) =>
      entry.settings.map((setting) => createField(setting, `data.${setting.name}`)),
    );
    thumbnailContainer.append(...entries.map(createThumbnailButton));
    root.append(settings.element);
    showGroup(tabs[0].value);
  });
  const columnSummary = queryRequired(root, ".selection");
  for (const container of [thumbnailContainer, customActions])
    queryRequired(container, ".upload").onclick = () => store.set({ uploadRequest: {} });
  queryRequired(columnSummary, "button").onclick = () =>
    store.set({ uploadRequest: { data: store.get("spec").data } });
  store.watch(["setup", "columns"], ({ spec }, { info }) => {
    setText(queryRequired(columnSummary, ".note"), `${spec.data.target} · ${describeRowCount(info)}`);
  });
  store.watch(["theme", "catalog"], () => {
    for (const [index, canvas] of thumbnailContainer.querySelectorAll("canvas").entries())
      drawThumbnail(canvas, entries[index]);
  });
  store.watch(["spec", "catalog"], (spec) => {
    settings.show(spec);
    columnSummary.hidden = !spec.data?.columns;
    if (spec.data?.name === selectedName) return;
    selectedName = spec.data?.name;
    for (const button of thumbnailContainer.querySelectorAll("button")) {
      button.ariaPressed = String(button.value === selectedName);
      if (button.value === selectedName) showGroup(String(button.dataset.group));
    }
  });
}

function getDimensionCount(entry: CatalogEntry) {
  return entry.thumbnail?.x[0].length;
}

function drawThumbnail(canvas: HTMLCanvasElement, { group, thumbnail }: CatalogEntry) {
  const context = canvas.getContext("2d");
  if (!context || !thumbnail) return;
  const { x, y } = thumbnail;
  const normalizedX = normalizeMinMax(x.map(([x1]) => x1));
  const normalizedTargets = normalizeMinMax(y);
  const isCurve = x[0].length === 1;
  const normalizedY = isCurve
    ? normalizedTargets.map((fraction) => 0.15 + 0.7 * fraction)
    : normalizeMinMax(x.map(([, x2]) => x2));
  const colors = Array.from({ length: 10 }, (_, index) => getCssVariable(`class-${index}`));

  context.clearRect(0, 0, THUMBNAIL_SIZE, THUMBNAIL_SIZE);
  for (const [index, label] of y.entries()) {
    const colorIndex = isCurve ? 1 : group === "field" ? Number(normalizedTargets[index] > 0.5) : label;
    context.fillStyle = colors[colorIndex % colors.length];
    context.globalAlpha = group === "field" ? 0.25 + 1.5 * Math.abs(normalizedTargets[index] - 0.5) : 1;
    context.beginPath();
    context.arc(
      THUMBNAIL_SIZE * (0.1 + 0.8 * normalizedX[index]),
      THUMBNAIL_SIZE * (0.9 - 0.8 * normalizedY[index]),
      2.6,
      0,
      2 * Math.PI,
    );
    context.fill();
  }
}

/** Rescales `values` linearly to [0, 1]. */
function normalizeMinMax(values: number[]) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (value - low) / (high - low));
}
