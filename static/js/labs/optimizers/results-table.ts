import type { Catalog } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber, formatShort } from "../../lib/number-format.ts";
import type { Actions } from "../../run/actions.ts";
import type { Comparison, Member } from "./comparison-model.ts";
import { createComparisonEdits } from "./spec-builders.ts";
import type { OptimizersStore } from "./state.ts";
import { createNormalizer, isOutOfView } from "./trajectories.ts";

/** The limit equals the number of class colors. */
const MAX_MEMBER_COUNT = 10;
/** A gradient norm below this threshold is reported as a plateau, on any surface. */
const PLATEAU_GRADIENT_NORM = 1e-5;
/**
 * Minimum interval between table updates during playback. Numbers that change on every frame are unreadable,
 * and cost more to render than the surface plot.
 */
const UPDATE_INTERVAL_MS = 120;

/** Lists the members with their loss and convergence status. */
export function mountResultsTable(root: HTMLElement, store: OptimizersStore, actions: Actions) {
  const body = queryRequired(root, "tbody", HTMLTableSectionElement);
  const addSelect = queryRequired(root, "select", HTMLSelectElement);
  const edits = createComparisonEdits(store, actions);

  store.watch(["catalog"], ({ optimizers }: Catalog) => {
    addSelect.append(
      ...optimizers.map(({ name, label, about }) =>
        createElement("option", { value: name, title: about }, label),
      ),
    );
    queryRequired(root, "[name=rules]").onclick = () =>
      edits.compareOptimizers(optimizers.map(({ name }) => name));
    queryRequired(root, "[name=batches]").onclick = edits.compareBatchSizes;
  });
  addSelect.onchange = () => {
    edits.add(addSelect.value);
    addSelect.selectedIndex = 0;
  };

  function createRow(index: number) {
    const tip = t("Show this optimizer's hyperparameters and its next step.");
    const nameButton = createElement(
      "button",
      { type: "button", "data-tip": tip },
      createBadge(),
      createElement("span"),
    );
    const removeButton = createElement(
      "button",
      { type: "button", class: "remove", "data-control": "runs" },
      "×",
    );
    removeButton.onclick = (event) => {
      event.stopPropagation();
      edits.remove(index);
    };
    const cells = [
      createElement("th", { scope: "row" }, nameButton),
      createElement("td"),
      createElement("td"),
      createElement("td"),
      createElement("td", {}, removeButton),
    ];
    return createElement("tr", { onclick: () => store.set({ selectedIndex: index }) }, ...cells);
  }

  let [renderedKey, lastUpdateTime] = ["", 0];
  store.watch(["comparison", "lossSurface"], (comparison: Comparison, lossSurface) => {
    if (comparison.run.state === "playing" && performance.now() < lastUpdateTime + UPDATE_INTERVAL_MS) return;
    lastUpdateTime = performance.now();
    const { members, selected } = comparison;
    while (body.rows.length > members.length) body.deleteRow(-1);
    while (body.rows.length < members.length) body.append(createRow(body.rows.length));

    const membersKey = JSON.stringify([
      selected.index,
      members.map(({ name, colorIndex }) => [name, colorIndex]),
    ]);
    for (const member of members) {
      const row = body.rows[member.index];
      if (membersKey !== renderedKey) renderRowLabel(row, member, comparison);
      const [status, statusText] = getStatus(member, comparison, lossSurface.extent);
      if (row.dataset.outcome !== status) row.dataset.outcome = status;
      setText(row.cells[1], formatShort(member.spec.optimizer.learning_rate, 3));
      setText(row.cells[2], status === "diverged" ? "–" : formatNumber(member.metrics.train_loss));
      setText(row.cells[3], statusText);
    }
    renderedKey = membersKey;
    addSelect.disabled = members.length >= MAX_MEMBER_COUNT;
  });
}

const createBadge = () => createElement("b", { class: "badge", "aria-hidden": "true" });

function renderRowLabel(
  row: HTMLTableRowElement,
  { letter, name, colorIndex, index }: Member,
  { members, selected }: Comparison,
) {
  const removeButton = queryRequired(row, ".remove");
  row.style.setProperty("--series-color", `var(--class-${colorIndex})`);
  setText(queryRequired(row, ".badge"), letter);
  setText(queryRequired(row, "span"), name);
  queryRequired(row, "button").ariaPressed = String(index === selected.index);
  removeButton.ariaLabel = removeButton.dataset.tip = t("Remove {name} from the comparison", { name });
  removeButton.hidden = members.length === 1;
}

/**
 * Returns the epochs that a member needed to converge, or Infinity. Unlike steps, epochs are comparable
 * across batch sizes.
 */
const getEpochsToConverge = ({ metrics, stepsPerEpoch }: Member) =>
  metrics.arrival / stepsPerEpoch || Infinity;

/** @returns a status code and its label */
function getStatus(member: Member, { members, run }: Comparison, extent: number[]): string[] {
  const { x, y, slope: gradientNorm, arrival: convergenceStep } = member.metrics;
  if (member.state === "diverged") return ["diverged", t("diverged at {step}", { step: member.step + 1 })];
  if (convergenceStep) {
    const rank =
      1 + members.filter((other) => getEpochsToConverge(other) < getEpochsToConverge(member)).length;
    if (members.every(({ stepsPerEpoch }) => stepsPerEpoch === 1))
      return ["arrived", t("#{place} at step {step}", { place: rank, step: convergenceStep })];
    return [
      "arrived",
      t("#{place} at epoch {epoch}", { place: rank, epoch: formatShort(getEpochsToConverge(member), 3) }),
    ];
  }
  if (run.step === 0) return ["ready", t("ready")];
  if (member.isOnSurface && isOutOfView(createNormalizer(extent)([x, y]))) return ["away", t("out of view")];
  return gradientNorm < PLATEAU_GRADIENT_NORM ? ["level", t("on a plateau")] : ["going", t("descending")];
}
