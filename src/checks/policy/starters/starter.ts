import type { Git } from "../../../git/git.ts";
import { readBlobs } from "../../../git/objects/blobs.ts";
import { listTree, MODE } from "../../../git/objects/trees.ts";
import { shellWord } from "../../../host/values/text.ts";
import type { CacheRule } from "../types.ts";
import type { Recipe, RecipeCheck, Survey } from "./recipe.ts";
import { isManifest, recipesFor } from "./recipes.ts";

export interface Starter {
  readonly source: string;
  readonly recipes: readonly Recipe[];
  readonly image: string | undefined;
  /** False when nothing was found to run, so the policy only looks for conflict markers. */
  readonly testsCode: boolean;
}

/** Where the checks will run. */
interface Venue {
  readonly needsImage?: boolean;
  /** Each step of a graph gets a place at another path. */
  readonly pathsDiffer?: boolean;
  /** The landing style that the forge takes. */
  readonly style?: string;
}

const HEADING = "# What a change must pass to land. Each step runs in a sandbox, with no network unless it says so.";

const NO_TESTS = `# No test command was found. Replace this check with yours.
[[check]]
name = "conflict-markers"
run = 'git -c core.whitespace=-trailing-space,-space-before-tab diff --check "$SLIPWAY_BASE"'`;

const LANDING = `# How often an idle gate checks the target afresh, with no cache and no earlier pass.
[landing]
audit = "24h"`;

const quoted = (text: string): string => (/^[^']*"[^']*$/.test(text) ? `'${text}'` : JSON.stringify(text));
const list = (texts: readonly string[]): string => `[${texts.map(quoted).join(", ")}]`;

function toolchainTable(recipes: readonly Recipe[]): string[] {
  const installing = recipes.filter(({ install }) => install);
  if (installing.length === 0) return [];
  const run = quoted(installing.map(({ install }) => install).join(" && "));
  const skip = installing.every(({ skippable }) => skippable) ? "\nskip_on_cache_hit = true" : "";
  return [`[toolchain]\nrun = ${run}\nnetwork = true${skip}`];
}

/** An `each` would make the policy a graph, so in a row one check goes through the members. */
function forAllMembers({ run, each }: RecipeCheck): string {
  if (!each) return run;
  const globs = each.map((entry) => shellWord(entry.replace(/^!?/, (not) => (not ? ":(glob,exclude)" : ":(glob)"))));
  const found = `members=$(git -c core.quotePath=false ls-files -- ${globs.join(" ")}) && test -n "$members"`;
  return `${found} && echo "$members" | while read -r SLIPWAY_EACH; do (${run}) </dev/null || exit; done`;
}

/** Git's globs have no alternatives. */
const fitsRow = ({ each = [] }: RecipeCheck): boolean => !each.some((entry) => /[{(]/.test(entry));

function checkTables(recipes: readonly Recipe[], { needsImage, pathsDiffer }: Venue): string[] {
  const all = recipes.flatMap((recipe) => recipe.checks.map((check) => ({ ...recipe, ...check })));
  const nameOf = ({ kind, name }: (typeof all)[number]): string => (recipes.length > 1 ? `${kind}-${name}` : name);
  // Another language's too, since a program may embed the built pages.
  const builds = all.filter(({ name }) => name === "build").map(nameOf);
  if (pathsDiffer && recipes.some(({ recordsPath }) => recordsPath) && all.every(fitsRow)) {
    const isBuild = ({ name }: RecipeCheck): boolean => name === "build";
    return [...all.filter(isBuild), ...all.filter((check) => !isBuild(check))].map(
      (check) => `[[check]]\nname = "${nameOf(check)}"\nrun = ${quoted(forAllMembers(check))}`,
    );
  }
  return all.map((check) =>
    [
      `[[check]]\nname = "${nameOf(check)}"\nrun = ${quoted(check.run)}`,
      ...(check.each ? [`each = ${list(check.each)}`] : []),
      `needs = ${list(check.needsBuild ? builds : [])}`,
      ...(!needsImage && !check.failsUnderTracer ? ["trace = true"] : []),
    ].join("\n"),
  );
}

const regenerateTables = (recipes: readonly Recipe[]): string[] =>
  recipes
    .flatMap(({ relock = [] }) => relock)
    .map(({ paths, run }) => `[[regenerate]]\npaths = ${list(paths)}\nrun = ${quoted(run)}\nnetwork = true`);

/** Every item adds its entry at the same line. */
function changelogAdvice({ paths, texts }: Survey): string[] {
  const file = paths.find((path) => /^(change(s|log)|history|news)(\.(md|rst|txt))?$/i.test(path));
  if (!file || texts[".gitattributes"]?.includes("merge=union")) return [];
  return [`# So that new entries in ${file} do not conflict, add this line to .gitattributes: /${file} merge=union`];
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

export function starterPolicy(survey: Survey, venue: Venue = {}): Starter {
  const recipes = recipesFor(survey);
  const checks = checkTables(recipes, venue);
  const caches = recipes.flatMap(({ cache, downloads }) => [cache ?? [], downloads ?? []].flat()).map(cacheTable);
  const merging = [...regenerateTables(recipes), ...changelogAdvice(survey)];
  const image = venue.needsImage ? (IMAGES[recipes[0]?.kind ?? ""] ?? PLAIN_IMAGE) : undefined;
  const top = image ? `${HEADING}\nimage = "${image}"` : HEADING;
  const tables = [
    top,
    ...toolchainTable(recipes),
    ...(checks.length > 0 ? checks : [NO_TESTS]),
    ...caches,
    ...merging,
    venue.style && venue.style !== "merge"
      ? `${LANDING}\n# What the forge's settings ask for.\nstyle = "${venue.style}"`
      : LANDING,
  ];
  return { source: `${tables.join("\n\n")}\n`, recipes, image, testsCode: checks.length > 0 };
}

export async function surveyCommit(git: Git, commit: string): Promise<Survey> {
  const files = (await listTree(git, commit)).filter(({ mode }) => mode !== MODE.submodule);
  const manifests = files.filter(({ path }) => isManifest(path));
  const blobs = await readBlobs(
    git,
    manifests.map(({ id }) => id),
  );
  const texts = manifests.map(({ path }, index) => [
    path,
    new TextDecoder().decode(blobs[index]).replaceAll("\r\n", "\n"),
  ]);
  return { paths: files.map(({ path }) => path), texts: Object.fromEntries(texts) };
}
