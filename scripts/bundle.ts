/** Bundles static/js and static/css into static/dist, which the server serves at /static. */

import { copyFileSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";

const OUTPUT_DIRECTORY = "static/dist";

/** Loaded by `<script type="module">`. They share chunks, so each module has one instance in a page. */
const MODULE_ENTRY_POINTS = [
  "static/js/pages/**/*.ts",
  "static/js/shell/bootstrap.ts",
  "static/js/classroom/menu.ts",
  "static/js/classroom/live/bootstrap.ts",
];
/** Scripts that import nothing. The first two block rendering, because they must run before the first paint. */
const STANDALONE_ENTRY_POINTS = [
  "static/js/shell/initial-theme.ts",
  "static/js/lib/storage-fallback.ts",
  "static/js/pages/api-docs.ts",
];

/** The browser engine's module worker. It shares no chunk with the pages. */
const WORKER_ENTRY_POINT = "static/js/engine/worker.ts";

/** Modules that nearly every page uses. They must be safe to evaluate on any page. */
const SHARED_MODULES = ["static/js/{api,lib,state,run,plot,controls}/*.ts", "static/js/shell/lab.ts"];
/** The modules that this page shares with any other are added to SHARED_MODULES, so that it needs one chunk. */
const HOME_PAGE_SCRIPT = `${OUTPUT_DIRECTORY}/js/pages/playground.js`;

const COMMON_OPTIONS: BuildOptions = {
  bundle: true,
  minify: true,
  charset: "utf8",
  outbase: "static",
  outdir: OUTPUT_DIRECTORY,
  logLevel: "warning",
};

function listModules(patterns: string[]) {
  return globSync(patterns, { exclude: STANDALONE_ENTRY_POINTS }).sort();
}

/** Returns the chunks that the output file `entryPath` imports statically, directly or indirectly. */
function listImportedChunks(outputs: Metafile["outputs"], entryPath: string) {
  const paths = new Set([entryPath]);
  for (const path of paths) {
    for (const { kind, path: imported } of outputs[path].imports) {
      if (kind === "import-statement") paths.add(imported);
    }
  }
  return [...paths].slice(1);
}

/**
 * esbuild emits one chunk per distinct set of importing entry points, which is 44 requests for the playground.
 * Making every entry point import all of SHARED_MODULES gives these modules the same set, and so one chunk.
 * @param metafile of a trial build, which also lists the targets of `import()` as entry points
 */
function createSharedChunkPlugin({ outputs }: Metafile): Plugin {
  const entryPoints = Object.values(outputs).flatMap(({ entryPoint }) => entryPoint ?? []);
  const importers = new Set(entryPoints.map((path) => resolve(path)));
  const homePageModules = listImportedChunks(outputs, HOME_PAGE_SCRIPT).flatMap((chunk) =>
    Object.keys(outputs[chunk].inputs),
  );
  const sharedModules = listModules([...SHARED_MODULES, ...homePageModules]);
  // Relative specifiers keep the checkout's location out of the source maps and the chunk hashes.
  const formatImports = (importer: string) =>
    sharedModules
      .map((path) => `import ${JSON.stringify(`./${relative(dirname(importer), path)}`)};`)
      .join("");
  return {
    name: "shared-chunk",
    setup(builder) {
      builder.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        importers.has(path)
          ? { contents: readFileSync(path, "utf8") + formatImports(path), loader: "ts" }
          : undefined,
      );
    },
  };
}

/** Maps each entry point to the chunks that it imports statically, which the page preloads in parallel. */
function createManifest({ outputs }: Metafile): Record<string, string[]> {
  const toAssetName = (path: string) => path.slice(`${OUTPUT_DIRECTORY}/`.length);
  const entryPaths = Object.keys(outputs).filter((path) => outputs[path].entryPoint);
  return Object.fromEntries(
    entryPaths.map((path) => [toAssetName(path), listImportedChunks(outputs, path).map(toAssetName)]),
  );
}

process.chdir(join(import.meta.dirname, ".."));
const options = { ...COMMON_OPTIONS, absWorkingDir: process.cwd() };
const moduleOptions = {
  ...options,
  entryPoints: listModules(MODULE_ENTRY_POINTS),
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  metafile: true,
} satisfies BuildOptions;
const trial = await build({ ...moduleOptions, write: false });

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
const [{ metafile }] = await Promise.all([
  build({ ...moduleOptions, sourcemap: true, plugins: [createSharedChunkPlugin(trial.metafile)] }),
  build({ ...options, entryPoints: STANDALONE_ENTRY_POINTS, format: "iife" }),
  build({ ...options, entryPoints: [WORKER_ENTRY_POINT], format: "esm" }),
  // The server concatenates a page's style sheets into one response: see the /styles route.
  build({ ...options, entryPoints: globSync("static/css/*.css"), external: ["/vendor/*"] }),
]);
copyFileSync("static/icon.svg", join(OUTPUT_DIRECTORY, "icon.svg"));
// The basic bundle is a quarter of the size of the full one, and the pages draw only scatter traces.
copyFileSync(
  "node_modules/plotly.js-basic-dist-min/plotly-basic.min.js",
  join(OUTPUT_DIRECTORY, "plotly.min.js"),
);
// Written last, because its modification time marks a complete build.
writeFileSync(join(OUTPUT_DIRECTORY, "manifest.json"), JSON.stringify(createManifest(metafile)));
