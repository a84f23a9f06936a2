import { language, t } from "../lib/i18n.ts";
import type { Method, RequestBody, ResponseBody } from "./routes.ts";

const NO_CONTENT = 204;
const CONTENT_TOO_LARGE = 413;
const INSUFFICIENT_STORAGE = 507;

/** A cross-site iframe gets no cookies, so it generates a guest token that lasts until the page closes. */
const guestToken =
  document.body.classList.contains("embedded") && crypto.getRandomValues(new Uint32Array(4)).join("-");

/** An error for a request that the server rejected, so a retry would fail too. */
export class ClientError extends Error {
  readonly detail: string;
  readonly sheets: string[];

  /**
   * @param message the user-facing text
   * @param body the response body, whose `detail` starts with the path of the invalid field
   */
  constructor(
    message: string,
    { detail = message, sheets = [] }: { detail?: string; sheets?: string[] } = {},
  ) {
    super(message);
    this.detail = detail;
    this.sheets = sheets;
  }
}

export const createNoResponseError = () =>
  new Error(t("The server is not responding. Check that it is running, then try again."));

/** Sends a REST request and parses the JSON response. Messages come in the page's language. */
export async function requestJson<M extends Method, const Path extends string>(
  method: M,
  path: Path,
  body?: RequestBody<M, Path>,
  signal?: AbortSignal,
): Promise<ResponseBody<M, Path>> {
  const response = await sendRequest(method, path, body, signal);
  return (response.status === NO_CONTENT ? null : await response.json()) as ResponseBody<M, Path>;
}

/** Like `requestJson`, but returns the raw response. */
export async function sendRequest(method: Method, path: string, body?: unknown, signal?: AbortSignal) {
  const response = await fetch(buildApiUrl(path), {
    method,
    signal,
    headers: body instanceof Blob ? {} : { "Content-Type": "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => null);
  if (!response || (response.status >= 500 && response.status !== INSUFFICIENT_STORAGE))
    throw createNoResponseError();
  if (response.status === CONTENT_TOO_LARGE)
    throw new ClientError(t("The request exceeds the server's size limit. Send less data."));
  if (response.ok) return response;
  const error = await response.json();
  throw new ClientError(error.message ?? error.detail, error);
}

export function buildApiUrl(path: string) {
  const url = new URL(`/api${path}`, location.href);
  url.searchParams.set("lang", language);
  if (guestToken) url.searchParams.set("guest", guestToken);
  return url;
}

/** Opens a WebSocket that delivers binary frames as ArrayBuffers. */
export function openSocket(path: string) {
  const url = buildApiUrl(path);
  url.protocol = url.protocol.replace("http", "ws");
  return Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
}

/** Returns the user-facing message of a thrown value. */
export function getErrorMessage(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}
