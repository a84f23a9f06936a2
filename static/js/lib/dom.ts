import type { Box } from "./geometry.ts";

/**
 * Creates an element. A function attribute is an event listener (`onclick`), and `true` is a boolean
 * attribute. `false`, `null` and `undefined` are omitted, as attributes and as children. String children
 * become text nodes.
 */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)> = {},
  ...children: (Node | string | false | null | undefined)[]
) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  element.append(...children.map((child) => child || ""));
  return element;
}

/** Like `querySelector`, but throws unless an element of the expected class matches. */
export function queryRequired<ElementType extends Element = HTMLElement>(
  root: ParentNode,
  selector: string,
  elementClass?: new () => ElementType,
): ElementType {
  const element = root.querySelector(selector);
  if (!(element instanceof (elementClass ?? HTMLElement)))
    throw new Error(`No element of the expected type matches the selector ${selector}`);
  return element as ElementType;
}

/** Parses HTML from the catalog (a formula or highlighted source). Never pass it user input. */
export function parseTrustedHtml(html: string) {
  return new DOMParser().parseFromString(`<body>${html}`, "text/html").body.childNodes;
}

/** Returns a CSS custom property of the current theme, such as "foreground", "class-0" or "font-text". */
export function getCssVariable(name: string) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Sets the text only if it differs, which avoids a reflow and a repeated screen reader announcement. */
export function setText(element: Element, text: string) {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets `aria-pressed` on each button, according to whether its value is `value`. */
export function markSelected(buttons: Iterable<HTMLButtonElement>, value: unknown) {
  for (const button of buttons) button.ariaPressed = String(button.value === String(value));
}

/** Sets an element's position and size, in CSS pixels. */
export function positionElement<ElementType extends HTMLElement>(
  element: ElementType,
  { x, y, width, height }: Partial<Box>,
) {
  for (const [name, value] of Object.entries({ left: x, top: y, width, height })) {
    if (value !== undefined) element.style.setProperty(name, `${value}px`);
  }
  return element;
}
