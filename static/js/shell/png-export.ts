/** Exports a panel as a PNG by rendering its HTML in an SVG `foreignObject`. */

import { createElement } from "../lib/dom.ts";
import { downloadBlob } from "../lib/download.ts";
import { t } from "../lib/i18n.ts";
import { toDataUrl } from "../plot/canvas.ts";

const EXPORT_SCALE = 3; // Enough resolution for a slide.
const EXCLUDED_SELECTOR = ".snapshot, [popover], dialog, [hidden], .hint";

/** Adds an export button to each panel. CSS shows it while the panel contains a plot. */
export function addPngExportButtons() {
  const label = t("Save this picture as PNG");
  for (const panel of document.querySelectorAll("main .panel:not(form, .side *)")) {
    const onclick = async () => downloadBlob(await renderPanelToPng(panel), `${panel.id || "picture"}.png`);
    panel.append(
      createElement(
        "button",
        { type: "button", class: "snapshot", "aria-label": label, "data-tip": label, onclick },
        "PNG",
      ),
    );
  }
}

async function renderPanelToPng(panel: Element) {
  const { width, height } = panel.getBoundingClientRect();
  const clone = cloneWithInlineStyles(panel) as HTMLElement;
  Object.assign(clone.style, { position: "relative", inset: "0", margin: "0" });
  const html = new XMLSerializer().serializeToString(clone);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <foreignObject width="100%" height="100%">${html}</foreignObject></svg>`;
  const image = createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();

  const canvas = new OffscreenCanvas(EXPORT_SCALE * width, EXPORT_SCALE * height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/**
 * Clones `node` with its styles and canvas pixels inlined, because an SVG image cannot load external
 * resources.
 */
function cloneWithInlineStyles(node: Node): Node | string {
  if (!(node instanceof Element)) return node.cloneNode();
  if (node.matches(EXCLUDED_SELECTOR)) return "";
  const isCanvas = node instanceof HTMLCanvasElement;
  const clone = isCanvas
    ? createElement("img", { src: toDataUrl(node, EXPORT_SCALE) })
    : (node.cloneNode() as Element);
  const style = getComputedStyle(node);
  clone.setAttribute(
    "style",
    Array.from(style, (name) => `${name}:${style.getPropertyValue(name)}`).join(";"),
  );
  if (node instanceof HTMLInputElement) clone.setAttribute("value", node.value);
  if (node instanceof HTMLOptionElement) clone.toggleAttribute("selected", node.selected);
  clone.append(...Array.from(node.childNodes, cloneWithInlineStyles));
  return clone;
}
