/** The browser engine's Web Worker. It passes calls and messages to the Python host, in app/browser/host.py. */

import { expose, proxy, transfer } from "comlink";
import type { PyBuffer, PyProxy } from "pyodide/ffi";
import type { RuntimeManifest } from "./manifest.ts";
import { loadRuntime } from "./runtime.ts";

type PythonRun = PyProxy & {
  serve(types: string, send: (message: PyBuffer | string) => void): Promise<void>;
  receive(text?: string): void;
  export_checkpoint(isFinal: boolean): Promise<PyBuffer>;
  encode_preview(types: string, isFirst: boolean): PyBuffer;
  set_paused(isPaused: boolean): Promise<void>;
  close(): void;
};

const toArrayBuffer = (bytes: PyBuffer): ArrayBuffer => bytes.toJs().buffer;

/** Converts the result of a Python call, frees it, and marks the copy for transfer to the page. */
function transferBytes(bytes: PyBuffer) {
  const buffer = toArrayBuffer(bytes);
  bytes.destroy();
  return transfer(buffer, [buffer]);
}

function wrapRun(run: PythonRun) {
  return {
    /** Speaks the run socket's protocol on `port`, until the page posts `undefined` or the run must move. */
    async serve(types: string[], port: MessagePort) {
      const finished = run.serve(String(types), (message) => {
        if (typeof message === "string") return port.postMessage(message);
        const frame = toArrayBuffer(message);
        port.postMessage(frame, [frame]);
      });
      port.onmessage = ({ data }) => run.receive(data);
      await finished;
      port.close();
    },
    exportCheckpoint: async (isFinal: boolean) => transferBytes(await run.export_checkpoint(isFinal)),
    encodePreview: (types: string[], isFirst: boolean) =>
      transferBytes(run.encode_preview(String(types), isFirst)),
    setPaused: async (isPaused: boolean) => await run.set_paused(isPaused),
    close: () => run.close(),
  };
}

async function startEngine(manifest: RuntimeManifest, language: string) {
  const pyodide = await loadRuntime(manifest);
  // Pyodide's event loop posts one message per callback. Unless that backlog can drain between jobs, it grows
  // and delays the page's messages by seconds.
  const yieldControl = () => new Promise((resolve) => setTimeout(resolve));
  const host = pyodide.pyimport("glassnet.app.browser.host").BrowserHost(language, yieldControl);
  await host.warm_up();
  return proxy({
    openRun: async (checkpoint: ArrayBuffer) =>
      proxy(wrapRun(await host.open_run(pyodide.toPy(new Uint8Array(checkpoint))))),
    /** Throws if the interpreter has had a fatal error. */
    checkHealth: () => void pyodide.runPython("None"),
  });
}

export type StartEngine = typeof startEngine;
export type WorkerRun = ReturnType<typeof wrapRun>;

expose(startEngine);
