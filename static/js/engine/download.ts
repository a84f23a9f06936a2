/** Downloads the runtime into the browser's HTTP cache, from which the worker then loads it. */

import { buildApiUrl, requestJson } from "../api/client.ts";
import { fetchRuntimeFile, type RuntimeManifest } from "./manifest.ts";

const NO_CONTENT = 204;
/** The HTTP cache ignores this header, whereas the server answers it with status 204 and no body. */
const CACHE_PROBE_HEADERS = { Prefer: "return=minimal" };

/**
 * Waits for a download lease at the first file that is not cached yet.
 * @param onProgress receives the downloaded fraction of the runtime's bytes, from 0 to 1
 */
export async function downloadRuntime(
  onProgress: (fraction: number) => void,
  signal: AbortSignal,
): Promise<RuntimeManifest> {
  const { files } = await requestJson("GET", "/runtime", undefined, signal);
  const totalBytes = Object.values(files).reduce((sum, { size }) => sum + size, 0);
  let receivedBytes = 0;
  let hasRequestedLease = false;

  async function fetchFile(url: string) {
    if (!hasRequestedLease) {
      const response = await fetchRuntimeFile(url, { signal, headers: CACHE_PROBE_HEADERS });
      if (response.status !== NO_CONTENT) return response;
      hasRequestedLease = true;
      addEventListener("pagehide", releaseLease);
      await acquireLease(signal);
    }
    return fetchRuntimeFile(url, { signal });
  }

  function countChunk(chunk: Uint8Array) {
    receivedBytes += chunk.length;
    onProgress(receivedBytes / totalBytes);
  }

  try {
    for (const { url } of Object.values(files)) {
      await (await fetchFile(url)).body?.pipeTo(new WritableStream({ write: countChunk }), { signal });
    }
  } finally {
    removeEventListener("pagehide", releaseLease);
    if (hasRequestedLease) releaseLease();
  }
  return { workerUrl: files["worker.js"].url, files };
}

async function acquireLease(signal: AbortSignal) {
  let granted = false;
  while (!granted) ({ granted } = await requestJson("PUT", "/runtime/lease?wait=true", undefined, signal));
}

/** A failure is ignored, because the lease also expires. */
function releaseLease() {
  fetch(buildApiUrl("/runtime/lease"), { method: "DELETE", keepalive: true }).catch(() => {});
}
