import { createElement, markSelected, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { addArrowKeyListener } from "../../lib/pointer.ts";
import { getPlotArea } from "../../panels/decision-boundary.ts";
import { createScale } from "../../plot/axes.ts";
import { createCanvasRenderer, createDiscs, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { getPlotExtent } from "../../plot/model-output.ts";
import type { Actions } from "../../run/actions.ts";
import type { CustomDataStore } from "./state.ts";

const MAX_POINT_COUNT = 2000;
const ERASER = -1;
// POINT_SPACING and ERASER_RADIUS are in pixels.
const POINT_SPACING = 9;
const ERASER_RADIUS = 16;

/** Draws and erases examples on the decision boundary plot. Each stroke is one edit of the run. */
export function mountDrawingTool(root: HTMLElement, store: CustomDataStore, actions: Actions) {
  const figure = queryRequired(document, "#boundary .figure");
  const canvas = createElement("canvas", {
    class: "drawing-canvas",
    "data-control": "data.points",
    tabindex: 0,
    role: "application",
  });
  canvas.ariaLabel = t("Drawing area. Drag to draw, or move with the arrow keys and press Enter.");
  const toolButtons = queryRequired(root, ".drawing-tools");
  const render = createCanvasRenderer(canvas, 0.5);
  let selectedTool = 0;
  /** Pixel positions of the current stroke. */
  let strokePoints: number[][] = [];
  let cursor: number[] | null = null;

  const getPlotBox = () =>
    getPlotArea({ x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight }, store.get("points"));
  const isCurve = () => !store.get("spec").data.classes;

  function draw() {
    render((context) => {
      const { classes, panelBackground, foreground, neutral } = getPalette();
      const { x, y, width, height } = getPlotBox();
      if (store.get("spec").data.points?.length === 0) {
        context.fillStyle = neutral;
        context.fillRect(x, y, width, height);
        if (!strokePoints.length)
          drawLabel(context, t("Draw here"), x + width / 2, y + height / 2, { size: 15 });
      }
      if (selectedTool === ERASER)
        fillPath(context, createDiscs(strokePoints, ERASER_RADIUS), `${panelBackground}d0`);
      else fillPath(context, createDiscs(strokePoints, 4), classes[isCurve() ? 1 : selectedTool]);
      if (cursor)
        strokePath(context, createDiscs([cursor], selectedTool === ERASER ? ERASER_RADIUS : 6), foreground);
    });
  }

  /** Extends the stroke with evenly spaced points, independent of pointer speed. */
  function extendStroke([x, y]: number[]) {
    const [fromX, fromY] = strokePoints.at(-1) ?? [x, y];
    const stepCount = Math.hypot(x - fromX, y - fromY) / POINT_SPACING;
    if (!strokePoints.length) strokePoints.push([x, y]);
    for (let k = 1; k <= stepCount; k++)
      strokePoints.push([fromX + ((x - fromX) * k) / stepCount, fromY + ((y - fromY) * k) / stepCount]);
  }

  function commitStroke() {
    const { data } = store.get("spec");
    const [box, extent] = [getPlotBox(), getPlotExtent(store.get("points"))];
    const [left, right, bottom, top] = extent;
    const toPixels = createScale(box, extent);
    const isErased = ([x1, x2]: number[]) => {
      const [x, y] = toPixels(x1, x2);
      return strokePoints.some(
        (strokePoint) => Math.hypot(strokePoint[0] - x, strokePoint[1] - y) < ERASER_RADIUS,
      );
    };
    const newPoints = strokePoints
      .map(([x, y]) => [(x - box.x) / box.width, (y - box.y) / box.height])
      .filter((fractions) => fractions.every((fraction) => fraction >= 0 && fraction <= 1))
      .map(([xFraction, yFraction]) => [left + xFraction * (right - left), top - yFraction * (top - bottom)])
      .map((point) => [
        ...point.map((value) => Number(value.toFixed(2))),
        ...(isCurve() ? [] : [selectedTool]),
      ]);
    const oldPoints: number[][] = data.points;
    const points =
      selectedTool === ERASER ? oldPoints.filter((point) => !isErased(point)) : [...oldPoints, ...newPoints];
    strokePoints = [];
    if (points.length > MAX_POINT_COUNT) {
      store.set({
        error: { text: t("A drawing may have {max} points. Erase some first.", { max: MAX_POINT_COUNT }) },
      });
    } else if (points.length !== oldPoints.length) actions.edit({ data: { ...data, points } });
    draw();
  }

  canvas.onpointerdown = canvas.onpointermove = (event) => {
    cursor = [event.offsetX, event.offsetY];
    if (event.type === "pointerdown" && !event.button) canvas.setPointerCapture(event.pointerId);
    if (canvas.hasPointerCapture(event.pointerId)) extendStroke(cursor);
    draw();
  };
  canvas.onlostpointercapture = commitStroke;
  canvas.onpointerleave = canvas.onblur = () => {
    cursor = null;
    draw();
  };
  function moveCursor(dx: number, dy: number) {
    const [x, y] = cursor ?? [canvas.clientWidth / 2, canvas.clientHeight / 2];
    cursor = [x + POINT_SPACING * dx, y - POINT_SPACING * dy];
    draw();
    return cursor;
  }

  addArrowKeyListener(canvas, moveCursor);
  canvas.onkeydown = ({ key }) => {
    if (key !== "Enter") return;
    extendStroke(moveCursor(0, 0));
    commitStroke();
  };
  queryRequired(root, "[name=clear]").onclick = () => {
    actions.edit({ data: { ...store.get("spec").data, points: [] } });
    selectTool(Math.max(selectedTool, 0));
  };

  function selectTool(tool: number) {
    selectedTool = tool;
    markSelected(toolButtons.querySelectorAll("button"), selectedTool);
    draw();
  }

  function createToolButton(value: number) {
    const dot = value !== ERASER && createElement("i", { class: "swatch" });
    if (dot) dot.style.setProperty("--series-color", `var(--class-${isCurve() ? 1 : value})`);
    const name = value === ERASER ? t("Erase") : isCurve() ? t("Draw") : String(value);
    return createElement(
      "button",
      { type: "button", class: "chip", value, onclick: () => selectTool(value) },
      dot,
      name,
    );
  }

  let renderedKey = "";
  store.watch(["spec", "points"], ({ data }) => {
    const key = data.points ? `${data.name} ${data.classes}` : "";
    if (key === renderedKey) return void (key && draw());
    [renderedKey, root.hidden] = [key, !key];
    if (key) figure.append(canvas);
    else canvas.remove();
    toolButtons.replaceChildren(...[...Array(data.classes ?? 1).keys(), ERASER].map(createToolButton));
    selectTool(0);
  });
}
