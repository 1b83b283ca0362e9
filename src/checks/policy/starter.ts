import type { Git } from "../../git/git.ts";
import { listTree, MODE, readBlob } from "../../git/objects/trees.ts";
import { MANIFESTS, type Recipe, recipesFor, type Survey } from "./recipes.ts";
import type { CacheRule } from "./types.ts";

export interface Starter {
  readonly source: string;
  readonly recipes: readonly Recipe[];
  readonly image: string | undefined;
  /** False when nothing was found to run, so the policy only looks for conflict markers. */
  readonly testsCode: boolean;
}

const HEADING = "# What a change must pass to land. Each step runs in a sandbox, with no network unless it says so.";

const NO_TESTS = `# No test command was found. Replace this check with yours.
[[check]]
name = "conflict-markers"
run = 'git -c core.whitespace=-trailing-space,-space-before-tab diff --check "$SLIPWAY_BASE"'`;

const quoted = (text: string): string => (/^[^']*"[^']*$/.test(text) ? `'${text}'` : JSON.stringify(text));
const list = (texts: readonly string[]): string => `[${texts.map(quoted).join(", ")}]`;

function toolchainTable(recipes: readonly Recipe[]): string[] {
  const installing = recipes.filter(({ install }) => install);
  if (installing.length === 0) return [];
  const run = quoted(installing.map(({ install }) => install).join(" && "));
  const skip = installing.every(({ skippable }) => skippable) ? "\nskip_on_cache_hit = true" : "";
  return [`[toolchain]\nrun = ${run}\nnetwork = true${skip}`];
}

const cacheTable = ({ key, paths, workspaces, partial }: CacheRule): string =>
  [
    `[[checkout.cache]]\nkey = ${list(key)}\npaths = ${list(paths)}`,
    ...(partial === false ? ["partial = false"] : []),
    ...(workspaces ? ["workspaces = true"] : []),
  ].join("\n");

/** Public images that have git too. */
const IMAGES: Readonly<Record<string, string>> = {
  npm: "node:22",
  pnpm: "node:22",
  yarn: "node:22",
  cargo: "rust:1",
  go: "golang:1",
  pytest: "python:3",
  uv: "python:3",
};
/** It has compilers and make. */
const PLAIN_IMAGE = "buildpack-deps:stable";

export function starterPolicy(survey: Survey, needsImage = false): Starter {
  const recipes = recipesFor(survey);
  const checks = recipes.flatMap(({ kind, checks }) =>
    Object.entries(checks).map(
      ([name, run]) => `[[check]]\nname = "${recipes.length > 1 ? `${kind}-` : ""}${name}"\nrun = ${quoted(run)}`,
    ),
  );
  const caches = recipes.flatMap(({ cache }) => (cache ? [cacheTable(cache)] : []));
  const image = needsImage ? (IMAGES[recipes[0]?.kind ?? ""] ?? PLAIN_IMAGE) : undefined;
  const top = image ? `${HEADING}\nimage = "${image}"` : HEADING;
  const tables = [top, ...toolchainTable(recipes), ...(checks.length > 0 ? checks : [NO_TESTS]), ...caches];
  return { source: `${tables.join("\n\n")}\n`, recipes, image, testsCode: checks.length > 0 };
}

export async function surveyCommit(git: Git, commit: string): Promise<Survey> {
  const files = (await listTree(git, commit)).filter(({ mode }) => mode !== MODE.submodule);
  const manifests = files.filter(({ path }) => MANIFESTS.includes(path));
  const texts = await Promise.all(manifests.map(async ({ path, id }) => [path, await readBlob(git, id)] as const));
  return { paths: files.map(({ path }) => path), texts: Object.fromEntries(texts) };
}
