/** Starts Python inside the worker. */

import type { PyodideAPI, PyodideConfig } from "pyodide";
import { fetchRuntimeFile, type RuntimeManifest } from "./manifest.ts";

const PACKAGE_ARCHIVES = ["numpy.zip", "packages.zip", "glassnet.zip"];

/** Returns an interpreter in which NumPy, pydantic and glassnet can be imported. */
export async function loadRuntime({ files }: RuntimeManifest): Promise<PyodideAPI> {
  const [pyodide, ...archives] = await Promise.all([
    startInterpreter(files),
    ...PACKAGE_ARCHIVES.map(async (name) => (await fetchRuntimeFile(files[name].url)).arrayBuffer()),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  return pyodide;
}

async function startInterpreter(files: RuntimeManifest["files"]): Promise<PyodideAPI> {
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    import(files["pyodide.mjs"].url) as Promise<typeof import("pyodide")>,
    import(files["pyodide.asm.mjs"].url) as Promise<{ default: PyodideConfig["createPyodideModule"] }>,
  ]);
  return loadPyodide({
    createPyodideModule,
    indexURL: files["pyodide.asm.wasm"].url.replace(/[^/]+$/, ""),
    stdLibURL: files["python_stdlib.zip"].url,
    lockFileURL: files["pyodide-lock.json"].url,
  });
}
