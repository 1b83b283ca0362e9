import { join } from "node:path";
import { objectFolders } from "../../git/checkout/view.ts";
import type { Git } from "../../git/git.ts";
import { firstCommits, gitDirsOf, inspect, presentCommits, refsOf } from "../../git/inspect.ts";
import type { Host } from "../../host/host.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { isFolderIdentity } from "../identity.ts";
import type { IntendedRig } from "../intent.ts";
import type { Probe } from "./probe.ts";

/** A repository whose refs show that something survives the deletion of a copy. */
export interface Keeper {
  readonly git: Git;
  readonly refs: ReadonlyMap<string, string>;
  readonly firstCommits: readonly string[];
  /** The real folders that hold its refs and objects. */
  readonly needs: readonly string[];
}

/** A rig that is registered, or only intended. */
export interface Original {
  readonly name: string;
  readonly identity: string;
  readonly rig?: Rig;
  /** The rig, and its canonical when that is a folder. One that cannot be read is left out. */
  readonly keepers: readonly Keeper[];
}

async function openKeeper(host: Host, folder: string): Promise<Keeper[]> {
  try {
    const { gitDir, commonDir } = gitDirsOf(folder);
    const { git } = await inspect(host.env, { gitDir });
    const needs = [commonDir, ...objectFolders(commonDir)];
    return [{ git, refs: await refsOf(git), firstCommits: await firstCommits(git), needs }];
  } catch (error) {
    host.warn(`${folder} cannot be read, so no copy is compared with it: ${(error as Error).message}`);
    return [];
  }
}

export async function openOriginals(host: Host, rigs: Rig[], intended: readonly IntendedRig[]): Promise<Original[]> {
  const unregistered = intended.filter(({ identity }) => !rigs.some((rig) => rig.identity === identity));
  const originals: Original[] = [];
  for (const { name, identity } of [...rigs, ...unregistered]) {
    const rig = rigs.find((other) => other.identity === identity);
    const folders = [...(rig ? [rig.path] : []), ...(isFolderIdentity(identity) ? [identity] : [])];
    const keepers = (await Promise.all(folders.map((folder) => openKeeper(host, folder)))).flat();
    originals.push({ name, identity, rig, keepers });
  }
  return originals;
}

/** Whose copy a repository is: by its git dir, else its remotes, else shared history. Never by its name. */
export async function recognise(copy: Probe, originals: readonly Original[]): Promise<Original | undefined> {
  const { path, commonDir, remotes, git, head } = copy;
  const named = [
    originals.find(({ rig }) => rig && (rig.path === path || join(rig.path, ".git") === commonDir)),
    ...[path, ...remotes].map((at) => originals.find(({ identity, rig }) => identity === at || rig?.path === at)),
  ].find(Boolean);
  if (named || !git) return named;
  for (const original of originals)
    for (const keeper of original.keepers)
      if (head && (await presentCommits(keeper.git, [head])).length > 0) return original;
  const firstOf = ({ keepers }: Original): string[] => keepers.flatMap((keeper) => keeper.firstCommits);
  const shared = await presentCommits(git, originals.flatMap(firstOf));
  return originals.find((original) => firstOf(original).some((commit) => shared.includes(commit)));
}
