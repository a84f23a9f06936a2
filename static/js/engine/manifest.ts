/** The URLs of the runtime's files. It is plain data, so the page can post it to the worker. */
export interface RuntimeManifest {
  /** The bundle of `worker.ts`, for `new Worker(workerUrl, { type: "module" })`. */
  workerUrl: string;
  /** By file name. `size` is in bytes, after decompression. */
  files: Record<string, { url: string; size: number }>;
}

export async function fetchRuntimeFile(url: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`GET ${url} failed with status ${response.status}.`);
  return response;
}
