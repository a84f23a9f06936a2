/** Renders an optimizer's update rule with each symbol's current value below it. */

import type { CatalogEntry } from "../../api/types.ts";
import { parseTrustedHtml, setText } from "../../lib/dom.ts";
import { formatShort } from "../../lib/number-format.ts";
import { scaleToFit } from "./fit-text.ts";

type Quantity = { symbol: string; value: number | number[]; before?: number | number[] };
type Slot = { name: string; usesPreviousValue: boolean; power: string; cells: Element[] };

const SYMBOL_SELECTOR = "mi, msub, msup, msubsup, mover";
const SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** Normalizes a symbol, so that the MathML and the server's spelling match. */
const normalizeSymbol = (text: string) =>
  text
    .normalize("NFKD")
    .replace("\u0302", "^")
    .replace(/^(∇?L.*)$/, "g");

export function createAnnotatedFormula(
  element: HTMLElement,
): (entry: CatalogEntry, quantities: Quantity[], epsInRoot: boolean) => void {
  let rendered = { name: "", epsInRoot: false, slots: [] as Slot[] };
  return (entry, quantities, epsInRoot) => {
    const quantitiesBySymbol = new Map(
      quantities.map((quantity) => [normalizeSymbol(quantity.symbol), quantity]),
    );
    if (entry.name !== rendered.name || epsInRoot !== rendered.epsInRoot) {
      element.replaceChildren(...parseTrustedHtml(entry.formula.join("")));
      element.style.removeProperty("--zoom");
      if (epsInRoot) moveEpsilonIntoRoot(element);
      rendered = { name: entry.name, epsInRoot, slots: insertValueSlots(element) };
    }
    for (const { name, usesPreviousValue, power, cells } of rendered.slots) {
      const { value = [], before = value } = quantitiesBySymbol.get(name) ?? {};
      const texts = [usesPreviousValue ? before : value]
        .flat()
        .map((component) =>
          formatPower(formatShort(component, 3), quantitiesBySymbol.get(power)?.value ?? power),
        );
      for (const [index, cell] of cells.entries()) setText(cell, texts[index] ?? "");
    }
    scaleToFit(element);
  };
}

/** @param power an integer, or "" for none */
function formatPower(base: string, power: unknown) {
  const digits = String(power).replace(/\d/g, (digit) => SUPERSCRIPT_DIGITS[Number(digit)]);
  return (digits && /[−e]/.test(base) ? `(${base})` : base) + digits;
}

/** Rewrites √v + ε as √(v + ε). */
function moveEpsilonIntoRoot(element: HTMLElement) {
  const root = element.querySelector("msqrt");
  root?.append(...element.querySelectorAll("msqrt + mo, msqrt + mo + mi"));
}

/** Inserts value cells below every symbol. A symbol shows its previous value until a line assigns it. */
function insertValueSlots(element: HTMLElement) {
  const assignedSymbols = new Set();
  return [...element.children].flatMap((line) => {
    const symbols = [...line.querySelectorAll(SYMBOL_SELECTOR)].filter(
      (node) => !node.parentElement?.closest(SYMBOL_SELECTOR),
    );
    const slots = symbols.map((node) => {
      const power = (node.localName.endsWith("sup") && node.lastChild?.textContent) || "";
      const name = normalizeSymbol(node.textContent.slice(0, -power.length || undefined));
      const isResult = ["←", "="].includes(node.nextElementSibling?.textContent ?? "");
      const cells = [createMathElement("mn"), createMathElement("mn")];
      const values = createMathElement(
        "mtable",
        ...cells.map((cell) => createMathElement("mtr", createMathElement("mtd", cell))),
      );
      values.classList.toggle("result", isResult);
      node.replaceWith(createMathElement("munder", node.cloneNode(true), values));
      return { name, usesPreviousValue: !isResult && !assignedSymbols.has(name), power, cells };
    });
    assignedSymbols.add(slots[0].name);
    return slots;
  });
}

function createMathElement(tag: string, ...children: Node[]) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  element.append(...children);
  return element;
}
