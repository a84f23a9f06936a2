/** Line charts with axes and hover, drawn by Plotly. */

import { createElement, getCssVariable } from "../lib/dom.ts";
import { throttleByCpuShare } from "../lib/throttle.ts";
import { getPalette } from "./colors.ts";

export type Line = {
  name: string;
  x: number[];
  y: number[];
  color: string;
  dash?: string;
  isFaded?: boolean;
};
/** A shaded range behind the lines. */
export type Band = { x: number[]; low: number[]; high: number[]; color: string };
/** A vertical line with an optional label. */
export type Marker = { x: number; text: string; color: string };
/** A chart axis. `format` and `hoverFormat` are d3-format specifiers. */
export type Axis = { title?: string; range?: number[]; log?: boolean; format?: string; hoverFormat?: string };
export type Chart = { lines: Line[]; bands?: Band[]; marks?: Marker[]; x: Axis; y: Axis };

const PLOTLY_CONFIG = { displayModeBar: false, displaylogo: false, showSendToCloud: false };
const fontFamily = getCssVariable("font-text");

/** The part of Plotly's interface that this module uses. */
type PlotlyApi = {
  react(element: HTMLElement, traces: object[], layout: object, config: object): Promise<unknown>;
};

let plotlyPromise: Promise<PlotlyApi> | undefined;

/** Loads Plotly on first use, so that its size does not delay the page's first render. */
function loadPlotly() {
  plotlyPromise ??= new Promise((resolve) => {
    const onload = () => resolve(Reflect.get(window, "Plotly"));
    const onerror = () => {
      plotlyPromise = undefined; // Retry on the next render.
    };
    document.head.append(createElement("script", { src: "/static/plotly.min.js", onload, onerror }));
  });
  return plotlyPromise;
}

function toLineTrace({ name, x, y, color, dash, isFaded }: Line) {
  return {
    ...{ name, x, y },
    mode: x.length === 1 ? "markers" : "lines",
    line: { color, dash, width: dash ? 1.5 : 2 },
    marker: { color, size: 8, symbol: dash ? "circle-open" : "circle" },
    opacity: isFaded ? 0.25 : 1,
    cliponaxis: false,
  };
}

function toBandTrace({ x, low, high, color }: Band) {
  return {
    x: x.concat(x.toReversed()),
    y: low.concat(high.toReversed()),
    ...{ mode: "none", fill: "toself", fillcolor: `${color}30`, hoverinfo: "skip" },
  };
}

/**
 * Returns Plotly's `dtick` for a log axis: whole decades, or 1, 2 and 5 in each. The default may label every
 * digit.
 * @param ratio the axis maximum divided by its minimum
 */
function getLogTickStep(ratio: number) {
  if (ratio > 4 && ratio < 1e7) return ratio > 100 ? 1 : "D2";
}

function toPlotlyAxis({ title, range, log, format, hoverFormat }: Axis) {
  const { border, borderStrong } = getPalette();
  return {
    type: log ? "log" : "linear",
    range: log ? range?.map(Math.log10) : range,
    autorange: !range,
    title: { text: title, standoff: 2, font: { size: 11 } },
    tickformat: format,
    hoverformat: hoverFormat,
    nticks: 6,
    dtick: log && range ? getLogTickStep(range[1] / range[0]) : undefined,
    fixedrange: true,
    zeroline: false,
    gridcolor: border,
    linecolor: borderStrong,
    spikecolor: borderStrong,
    spikethickness: -1,
    spikedash: "solid",
  };
}

function toPlotlyLayout({ marks = [], x, y }: Chart) {
  const { panelBackground, foreground, muted, border } = getPalette();
  return {
    margin: { l: 42, r: 10, t: 12, b: 32 },
    font: { family: fontFamily, size: 11, color: muted },
    paper_bgcolor: panelBackground,
    plot_bgcolor: panelBackground,
    showlegend: false,
    dragmode: false,
    hovermode: "x unified",
    hoverlabel: { bgcolor: panelBackground, bordercolor: border, font: { color: foreground } },
    xaxis: {
      ...toPlotlyAxis(x),
      showgrid: false,
      showline: true,
      unifiedhovertitle: { text: `${x.title} %{x}` },
    },
    yaxis: { ...toPlotlyAxis(y), showspikes: false },
    shapes: marks.map(({ x, color }) => ({
      ...{ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, layer: "below" },
      line: { color, width: 1, dash: "dot" },
    })),
    annotations: marks
      .filter(({ text }) => text)
      .map(({ x, text }) => ({
        ...{ x, text, yref: "paper", y: 1, yanchor: "bottom", yshift: -3, showarrow: false },
        font: { size: 10 },
      })),
  };
}

/**
 * Returns a throttled chart renderer for an element that is sized by CSS. It takes a builder function, so
 * that skipped charts are never built.
 * @param cpuShare the maximum fraction of the main thread's time to spend rendering
 */
export function createChartRenderer(
  element: HTMLElement,
  cpuShare: number = 0.12,
): (build: () => Chart) => Promise<void> {
  const throttle = throttleByCpuShare(cpuShare);
  let size = { width: 0, height: 0 };
  let latestBuild: (() => Chart) | undefined;

  async function render(build: () => Chart) {
    latestBuild = build;
    const Plotly = await loadPlotly();
    throttle(() => {
      if (Math.min(size.width, size.height) < 20) return; // Plotly would fall back to its large default size.
      const chart = build();
      const traces = [...(chart.bands ?? []).map(toBandTrace), ...chart.lines.map(toLineTrace)];
      return Plotly.react(element, traces, { ...toPlotlyLayout(chart), ...size }, PLOTLY_CONFIG);
    });
  }

  new ResizeObserver(([{ contentRect }]) => {
    size = { width: contentRect.width, height: contentRect.height };
    if (latestBuild) render(latestBuild);
  }).observe(element);
  return render;
}
