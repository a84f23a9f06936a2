/**
 * Reduces the CSS variable `--zoom`, to a minimum of 0.7, if the content overflows `element`. A formula
 * cannot wrap.
 */
export function scaleToFit(element: HTMLElement) {
  if (element.scrollWidth <= element.clientWidth) return;
  const scale =
    Number(element.style.getPropertyValue("--zoom") || 1) *
    (element.clientWidth / element.scrollWidth - 0.03);
  element.style.setProperty("--zoom", String(Math.max(0.7, scale)));
}
