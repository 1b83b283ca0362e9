// Every `import()` is a cut: a command parses only the chunks that it reaches, and each module is in one chunk.
// esbuild splits only ES modules, which Node starts more slowly, so each chunk is then turned into CommonJS.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { buildWeb } from "./build-web.mjs";
import { leanZod } from "./lean-zod.mjs";
import { thirdPartyLicences } from "./licences.mjs";
import { openPack, pack, WRAPPER } from "./pack.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, "utf8"));

/** A command that starts during a build reads the old file or the new, never half of one. */
function replace(path, content, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, content, { mode });
  renameSync(`${path}.${process.pid}`, path);
}

const output = { platform: "node", target: "node20", minifyWhitespace: true, minifySyntax: true, logLevel: "warning" };
const MAPS = { sourcemap: "external", sourcesContent: false };
const { metafile, outputFiles } = await build({
  ...output,
  absWorkingDir: root,
  entryPoints: { slipway: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  chunkNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  external: Object.keys(dependencies),
  // A chunk has no file. sandbox-runtime asks for its own as it loads, to find a program that only Windows needs.
  define: { "import.meta.url": '"file:///"' },
  plugins: [leanZod(root)],
  ...MAPS,
  metafile: true,
  write: false,
});

const inputsOf = (name) => Object.keys(metafile.outputs[`dist/${name}`].inputs);
// zod keeps its settings in globals, which the library must not share with its caller's zod. The new name is as long as
// the old one, so the source maps still hold.
const withOwnZod = (text) => text.replaceAll("__zod_global", "__slipwayZod");
const texts = new Map(outputFiles.map(({ path, text }) => [basename(path), withOwnZod(text)]));
const ENTRIES = ["slipway.cjs", "index.cjs"];

async function asCommonJs(name, options) {
  // Much of a small chunk is esbuild's glue, with long names. A library keeps its names, since it may read them.
  const minifyIdentifiers = inputsOf(name).every((input) => !input.includes("node_modules/"));
  const supported = { "dynamic-import": false };
  return transform(texts.get(name), { ...output, minifyIdentifiers, format: "cjs", supported, ...options });
}

const [chunks, maps] = [new Map(), {}];
const names = [...texts.keys()].filter((name) => name.endsWith(".cjs") && !ENTRIES.includes(name));
const isOurs = (name) => inputsOf(name).some((input) => input.startsWith("src/"));
const converted = await Promise.all(names.map((name) => asCommonJs(name, { ...WRAPPER, ...(isOurs(name) && MAPS) })));
for (const [at, name] of names.entries()) {
  const { code, map } = converted[at];
  chunks.set(`./${name}`, code);
  if (map) maps[name] = [map, texts.get(`${name}.map`)].map((text) => JSON.parse(text));
}
// An entry names its pack by content, so the entry's own hash changes with any of the code.
const packName = `code-${createHash("sha256")
  .update([...chunks].join())
  .digest("hex")
  .slice(0, 16)}.pack`;

async function entry(name) {
  const opening = `((require) => {${(await asCommonJs(name)).code}})((${openPack})(require, __dirname + "/${packName}"))`;
  return `"use strict";\n${(await transform(opening, { ...output, minify: true })).code}`;
}

replace(join(root, "dist", packName), pack(chunks), 0o644);
replace(join(root, "dist/source-maps.json"), JSON.stringify(maps), 0o644);
replace(join(root, "dist/slipway.cjs"), `#!/usr/bin/env node\n${await entry("slipway.cjs")}`, 0o755);
// The last line is how Node learns which names an `import` may ask for.
const exported = `0 && (module.exports = { ${metafile.outputs["dist/index.cjs"].exports} });\n`;
replace(join(root, "dist/index.cjs"), (await entry("index.cjs")) + exported, 0o644);
for (const name of readdirSync(join(root, "dist")))
  if (name.endsWith(".pack") && name !== packName) rmSync(join(root, "dist", name), { force: true });
// Temporal's SDK bundles the workflows with its own code when a worker starts.
const workflows = await build({
  ...output,
  absWorkingDir: root,
  entryPoints: ["src/checks/remote/workflows.ts"],
  bundle: true,
  packages: "external",
  write: false,
});
replace(join(root, "dist/workflows.cjs"), workflows.outputFiles[0].contents, 0o644);
// sandbox-runtime gives this to Java programs, which ignore the proxy's variables.
const agent = "node_modules/@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar";
replace(join(root, "dist", basename(agent)), readFileSync(join(root, agent)), 0o644);
const web = await buildWeb(root);
for (const { path, contents } of web.outputFiles) replace(path, contents, 0o644);
const inputs = Object.keys({ ...metafile.inputs, ...web.metafile.inputs });
replace(`${root}dist/THIRD-PARTY-LICENSES.txt`, thirdPartyLicences(root, inputs), 0o644);
