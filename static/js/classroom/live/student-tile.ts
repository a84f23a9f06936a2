import { groupByVisualization } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { createElement, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber, formatPercent } from "../../lib/number-format.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { createThumbnail } from "./thumbnails.ts";

export const STATUS_LABELS: Record<string, string> = {
  working: t("Working"),
  stuck: t("Stuck"),
  idle: t("Idle"),
  away: t("Away"),
};

/** One student's tile on the dashboard. */
export class StudentTile {
  /** Student metadata, as specified in docs/room-socket.md. */
  metadata: Record<string, any> = {};
  #visualizations: Record<string, Visualization> = {};
  #canvas = createElement("canvas", { "aria-hidden": "true" });
  #render = createCanvasRenderer(this.#canvas, 1);
  #name = createElement("strong");
  #status = createElement("span", { class: "status" });
  #location = createElement("span", { class: "location" });
  #loss = createElement("span");
  #accuracy = createElement("span");
  #diagnosis = createElement("span", { class: "diagnosis" });
  element = createElement(
    "button",
    { type: "button", class: "student-tile" },
    this.#name,
    createElement("span", { class: "tile-plot" }, this.#canvas, this.#location, this.#status),
    createElement("span", { class: "tile-metrics" }, this.#loss, this.#accuracy),
    this.#diagnosis,
  );

  update({ info, arrays }: Visualization) {
    const receivedEntries = Object.entries(groupByVisualization(arrays, info.pictures)).filter(
      ([, visualization]) => visualization.info,
    );
    const retainedEntries = Object.entries(this.#visualizations).filter(([name]) => name in info.pictures);
    this.#visualizations = Object.fromEntries([...retainedEntries, ...receivedEntries]);
    this.metadata = info;
  }

  getDisplayName(hideNames: boolean) {
    return hideNames ? t("Seat {seat}", this.metadata) : this.metadata.name;
  }

  renderText(hideNames: boolean) {
    const {
      status,
      title = "",
      run: runId,
      seat,
      state,
      epoch,
      metrics,
      health: diagnostics,
    } = this.metadata;
    const loss = metrics && (metrics.test_loss ?? metrics.train_loss);
    const accuracy = metrics && (metrics.test_accuracy ?? metrics.train_accuracy);
    const diagnosis = diagnostics
      ? t(diagnostics.title)
      : state === "diverged"
        ? t("The run has diverged.")
        : "";
    const locationLabel = runId ? t("{title}, epoch {epoch}", { title: title || "API", epoch }) : title;
    setText(this.#name, this.getDisplayName(hideNames));
    setText(this.#status, STATUS_LABELS[status]);
    setText(this.#location, locationLabel);
    setText(this.#loss, loss == null ? "" : t("loss {loss}", { loss: formatNumber(loss) }));
    setText(this.#accuracy, accuracy == null ? "" : formatPercent(accuracy, 0));
    setText(this.#diagnosis, diagnosis);
    const tooltipLines = [
      hideNames ? t("Seat {seat}", { seat }) : `${this.metadata.name} · ${t("Seat {seat}", { seat })}`,
      locationLabel,
      diagnostics && `${diagnosis}: ${t(diagnostics.message, diagnostics.values)}`,
      runId && t("Click to enlarge."),
    ];
    const dataAttributes = {
      status,
      level: diagnostics?.level ?? "",
      tip: tooltipLines.filter(Boolean).join("\n"),
    };
    Object.assign(this.element.dataset, dataAttributes);
    this.element.classList.toggle("no-run", !runId);
    this.element.ariaDisabled = String(!runId);
  }

  draw() {
    this.#render(createThumbnail(this.#visualizations) ?? (() => {}));
  }
}
