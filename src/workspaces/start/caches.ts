// A workspace's own copy of the caches that the policy marks `workspaces = true`.
import { lstatSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { WorkspaceCache as Cache } from "../../checks/caches/for-workspaces.ts";
import { policyIdOf, policyOf } from "../../checks/policy/policy-of.ts";
import type { Policy } from "../../checks/policy/types.ts";
import { ignoredAmong } from "../../git/checkout/ignored.ts";
import { gitDirOf, gitIn } from "../../git/checkout/worktrees.ts";
import type { Git } from "../../git/git.ts";
import { explain } from "../../host/errors.ts";
import { makeFolder, readText, realPath, unlessMissing, writeAtomically } from "../../host/files/files.ts";
import { deleteFolders } from "../../host/files/trash.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { commandFor } from "../names.ts";
import { type Given, type Install, installsOf, type Lack, lackOf } from "./dependencies.ts";

/** Most of a warm `start` is loading code, so a rig without caches loads none of theirs. */
const shelf = () => import("../../checks/caches/for-workspaces.ts");

/** Plain data, so a spare can carry it and save `start` from loading the policy's parser. */
export interface CachePolicy {
  readonly tip: string;
  readonly id: string | undefined;
  /** Absent when no cache is for workspaces. */
  readonly policy: Policy | undefined;
  /** Absent in a spare of an earlier version. */
  readonly installs?: readonly Install[];
}

/** Where a copy came from. A cache's folder never changes, and its name is never used twice. */
export interface CacheSource {
  readonly folder: string;
  readonly paths: readonly string[];
}

const RECORD = "slipway-caches.json";
const DRAFT = ".slipway-cache-draft";

export const recordSources = (gitDir: string, sources: readonly CacheSource[]): void =>
  writeAtomically(join(gitDir, RECORD), JSON.stringify(sources));

export const recordedSources = (gitDir: string): CacheSource[] =>
  JSON.parse(readText(join(gitDir, RECORD)) ?? "[]") as CacheSource[];

export const sourcesOf = (caches: readonly Cache[]): CacheSource[] =>
  caches.map(({ folder, paths }) => ({ folder, paths }));

export const givenBy = (caches: readonly Cache[]): Given => ({
  empty: caches.flatMap(({ rule, paths }) => rule.paths.filter((path) => !paths.includes(path))),
  older: caches.flatMap(({ rule, exact }) => (exact ? [] : rule.paths)),
});

export async function cachePolicy(binding: Binding, tip: string, earlier?: CachePolicy): Promise<CachePolicy> {
  if (earlier && (earlier.tip === tip || earlier.id === (await policyIdOf(binding, tip)))) return { ...earlier, tip };
  const state = await policyOf(binding, tip);
  const isWanted = state.kind === "valid" && state.policy.caches.some(({ workspaces }) => workspaces);
  const installs = state.kind === "valid" ? installsOf(state.policy) : [];
  return { tip, id: state.id, policy: isWanted ? state.policy : undefined, installs };
}

/** No cache is evicted while `body` runs. */
export async function withCaches<T>(
  binding: Binding,
  { policy }: CachePolicy,
  { target, base }: Pick<Workspace, "target" | "base">,
  body: (caches: readonly Cache[]) => Promise<T>,
): Promise<T> {
  const caches = policy ? await (await shelf()).workspaceCaches(binding, policy, target, base) : [];
  try {
    return await body(caches);
  } finally {
    for (const cache of caches) cache.release();
  }
}

/** Only an ignored path is copied, so the checkout stays clean. Nothing is overwritten or written through a link. */
async function openPaths(git: Git, root: string, { folder, paths }: Cache): Promise<string[]> {
  const spelled = paths.flatMap((path) => {
    const [entry, to] = [unlessMissing(() => lstatSync(join(folder, path))), join(root, path)];
    if (!entry || unlessMissing(() => lstatSync(to)) || realPath(dirname(to)) !== dirname(to)) return [];
    return entry.isDirectory() ? `${path}/` : path;
  });
  return (await ignoredAmong(git, spelled)).map((path) => path.replace(/\/$/, ""));
}

/** Each path arrives by a rename, so one that is there is whole. `git` is the checkout's. */
export async function copyCaches({ host }: Binding, git: Git, folder: string, caches: readonly Cache[]): Promise<void> {
  const root = realPath(folder);
  const draft = join(root, DRAFT);
  const dropDraft = (): Promise<void> => deleteFolders(host, unlessMissing(() => lstatSync(draft)) ? [draft] : []);
  await dropDraft();
  for (const cache of caches) {
    const paths = await openPaths(git, root, cache);
    if (paths.length === 0) continue;
    try {
      await (await shelf()).copyCache(host, { ...cache, paths }, makeFolder(draft));
      (await import("./home-records.ts")).removeHomeRecords(host, draft, paths.map(dirname));
      for (const path of paths) {
        makeFolder(dirname(join(root, path)));
        unlessMissing(() => renameSync(join(draft, path), join(root, path)));
      }
    } finally {
      await dropDraft();
    }
  }
}

/** A cache only saves time, so a workspace starts without one that cannot be copied. */
export async function giveCaches(
  binding: Binding,
  workspace: Workspace,
  known?: CachePolicy,
): Promise<Lack | undefined> {
  const worktree = worktreeOf(binding, workspace);
  try {
    const policy = known ?? (await cachePolicy(binding, (await knownTip(binding, workspace.target)) ?? workspace.base));
    return await withCaches(binding, policy, workspace, async (caches) => {
      if (caches.length > 0) recordSources(gitDirOf(worktree), sourcesOf(caches));
      await copyCaches(binding, gitIn(binding.git, worktree), workspace.path, caches);
      return lackOf(workspace.path, policy.installs ?? [], givenBy(caches));
    });
  } catch (error) {
    const mend = `${commandFor("start", workspace.item, "--setup")} runs the toolchain step there.`;
    binding.host.warn(`Not every cache is in the workspace: ${explain(error).message}\n${mend}`);
    return undefined;
  }
}
