import { missingCaches } from "../src/checks/caches/plan.ts";
import { promoteCaches } from "../src/checks/caches/promote.ts";
import { chooseExecutor } from "../src/checks/executors/choose.ts";
import { parsePolicy } from "../src/checks/policy/policy.ts";
import { loadSettings } from "../src/settings/settings.ts";
import { createTrials } from "./trials.ts";
import { policy } from "./world.ts";

export const WAYS = [
  ["an overlay", ""],
  ["a copy", "[sandbox]\noverlay = false"],
  ["no sandbox", '[runs]\nexecutor = "open"'],
];

/** A policy with one check and one cache. */
export const cached = (run, { install = "", key = ["lock"], paths = ["deps"], workspaces = false } = {}) =>
  [
    install && `[toolchain]\nrun = ${JSON.stringify(install)}\nskip_on_cache_hit = true`,
    policy(run),
    `[[checkout.cache]]\nkey = ${JSON.stringify(key)}\npaths = ${JSON.stringify(paths)}\nworkspaces = ${workspaces}`,
  ].join("\n");

export async function createCaches(files = {}, settings = "") {
  const trials = await createTrials(files, settings);
  const { world, rig, host, base, binding, trial } = trials;
  const treeOf = (commit) => world.git(rig.path, "rev-parse", `${commit}^{tree}`);
  const promote = async (commit, target = "main") => promoteCaches(await binding(), target, treeOf(commit));

  /** A trial, and then what the gate does for a tree that has landed. */
  async function land(source, commit = base, more = {}) {
    const result = await trial(source, commit, more);
    await promote(commit, more.target);
    return result;
  }

  async function missing(source, commit = base) {
    const bound = await binding();
    const executor = await chooseExecutor(bound, await loadSettings(host));
    return missingCaches(bound, executor, await parsePolicy(source), "main", treeOf(commit));
  }

  return { ...trials, treeOf, promote, land, missing };
}
