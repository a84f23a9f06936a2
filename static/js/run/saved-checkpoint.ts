/**
 * Keeps a browser-trained run's checkpoint across a reload. The engines round differently, so replaying a long
 * run on the server would not give the same weights.
 */

const getStorageKey = (kind: string) => `checkpoint ${location.pathname} ${kind}`;

export function storeCheckpoint(kind: string, checkpoint: ArrayBuffer) {
  try {
    sessionStorage.setItem(getStorageKey(kind), new Uint8Array(checkpoint).toBase64());
  } catch {
    // The storage is full. After a reload, the run is replayed from its timeline.
  }
}

/** Removes the stored checkpoint, and returns it. */
export function popStoredCheckpoint(kind: string) {
  const text = sessionStorage.getItem(getStorageKey(kind));
  sessionStorage.removeItem(getStorageKey(kind));
  return text ? Uint8Array.fromBase64(text).buffer : undefined;
}
