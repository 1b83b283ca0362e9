// A generated monorepo, and policies for it: as a graph, and the same checks in a row.
import assert from "node:assert/strict";
import { timed } from "./measure.mjs";
import { commitStream, range } from "./repository.mjs";
import type { Bench, Machine } from "./scenarios/bench.ts";

export type Files = Record<string, string>;

export const slots = (count: number): string => `[runs]\nmax = ${count}\n[workspaces]\nspares = 0\n`;

export const check = (name: string, run: string, ...keys: string[]): string =>
  ["[[check]]", `name = "${name}"`, `run = '${run}'`, ...keys, ""].join("\n");

/** Reads the shared file and one package's sources, and fails on the word "bad". */
const testOf = (folder: string): string => `grep -q bad shared.js ${folder}/*.js; test $? = 1`;

export const FOR_EACH = check("test", testOf('"$SLIPWAY_EACH"'), 'each = "packages/*"', "trace = true");

export const inARow = (packages: number): string =>
  range(packages)
    .map((n) => check(`test-${n}`, testOf(`packages/${n}`)))
    .join("\n");

export const sourceOf = (n: number, file = 0): string => `packages/${n}/${file}.js`;

export function monorepo(packages: number, files: number): Files {
  const sources = range(files).map((n) => [
    sourceOf(n % packages, Math.floor(n / packages)),
    `export const value = ${n};\n${"// A line of a source file.\n".repeat(35)}`,
  ]);
  return { "README.md": "# Monorepo\n", "shared.js": "export {};\n", ...Object.fromEntries(sources) };
}

/** A rig of these files, whose checks have all run once. */
export async function warmRig({ machine }: Bench, files: Files, policy: string, settings: string): Promise<Machine> {
  const made = machine({ files: 0, policy, settings });
  made.importInto(made.canonical, commitStream("main", files, "refs/heads/main^0"));
  made.git(made.path, "pull", "-q", "--ff-only");
  made.slipway("land", "--branch", branchWith(made, { "first.txt": "First\n" }));
  await made.warm();
  return made;
}

let branches = 0;

export function branchWith({ git, importInto, canonical, path }: Machine, files: Files): string {
  const branch = `change-${branches++}`;
  importInto(path, commitStream(branch, files, git(canonical, "rev-parse", "main")));
  return branch;
}

/** Gives a function that names each check that was started from now on, once for each start. */
export function watchRuns({ product }: Bench, { host, rig }: Machine): () => string[] {
  const last = product.lastTrials(host, rig.id, 1)[0]?.id ?? 0;
  return () =>
    product
      .lastTrials(host, rig.id, Number.MAX_SAFE_INTEGER)
      .flatMap(({ id, runs }) => (id > last ? runs : []))
      .flatMap(({ step, verdict }) => (verdict === "reused" ? [] : [step]));
}

export function timeLanding(bench: Bench, machine: Machine, files: Files): { time: number; runs: number } {
  const [branch, ran] = [branchWith(machine, files), watchRuns(bench, machine)];
  const time = timed(() => machine.slipway("land", "--branch", branch));
  for (const [path, text] of Object.entries(files))
    assert.equal(machine.git(machine.canonical, "show", `main:${path}`), text.trim());
  return { time, runs: ran().length };
}
