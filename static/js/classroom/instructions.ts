import { requestJson } from "../api/client.ts";
import { parseTrustedHtml } from "../lib/dom.ts";

/** @param html from the server, which escapes any raw HTML in the Markdown */
export function renderInstructions(container: HTMLElement, html: string) {
  container.replaceChildren(...parseTrustedHtml(html));
}

export async function loadInstructions(container: HTMLElement, assignmentId: string) {
  const { html } = await requestJson("GET", `/assignments/${assignmentId}/instructions`);
  renderInstructions(container, html);
}
