import { existsSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { mapLimited } from "../../host/concurrency.ts";
import { ignore } from "../../host/debug.ts";
import { explain, refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { type LiveProcess, liveProcesses, workingIn } from "../../host/processes/processes.ts";
import { digest } from "../../host/values/text.ts";
import { hasRecords } from "../../store/database/database.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import { type IntendedRig, readIntent } from "../intent.ts";
import { dirtyProblem, type Problem } from "../verify.ts";
import { bindingsOf, type Cities, mismatchOf, readFoundCities } from "./against-cities.ts";
import { problemsOf } from "./against-intent.ts";
import { type Probe, probe } from "./probe.ts";
import { type Original, openOriginals, recognise } from "./recognise.ts";
import { findRepositories } from "./search.ts";
import { type Surroundings, uniqueWork } from "./unique.ts";

type CopyClass = "registered" | "duplicate" | "in-use" | "unique-work" | "worktree" | "bare" | "unrelated";

export interface Copy {
  readonly rig: string | null;
  readonly path: string;
  readonly remote: string | null;
  readonly head: string | null;
  readonly dirty: boolean | null;
  readonly contentIdentity: string | null;
  readonly registered: boolean;
  readonly registeredByGc?: boolean;
  readonly consumers: readonly string[];
  readonly sourceIntentMatch: boolean | null;
  readonly class: CopyClass;
  readonly reason: string;
}

export interface Audit {
  readonly established: boolean;
  readonly host: string;
  readonly venue: string | null;
  readonly copies: readonly Copy[];
  readonly problems: readonly Problem[];
  readonly unreadable: readonly string[];
}

const AT_ONCE = 8;

function searchRoot(folder: string): string {
  const hint = "Name the folders to search for repositories.";
  let isFolder: boolean;
  try {
    isFolder = statSync(folder).isDirectory();
  } catch (error) {
    throw refusal("no_such_folder", `The folder ${folder} cannot be opened: ${explain(error).message}`, hint);
  }
  if (!isFolder) throw refusal("no_such_folder", `${folder} is not a folder.`, hint);
  const path = realPath(folder);
  return basename(path) === ".git" ? dirname(path) : path;
}

interface Users {
  readonly processes: LiveProcess[] | undefined;
  readonly cities: Cities;
  readonly intended: readonly IntendedRig[];
}

/** Why a copy is needed, even though it holds nothing unique. */
function useOf(path: string, { processes, cities, intended }: Users): string | undefined {
  // An editor may have saved the accents of a path in their other form.
  const binding = cities.bindings.find((each) => isInside(each.path.normalize(), path.normalize()));
  if (binding) return `Keep it. The Gas City ${binding.city} has its rig "${binding.name}" there.`;
  const wanted = intended.find((rig) => rig.path === path);
  if (wanted) return `Keep it. The intent file has the rig ${wanted.name} there.`;
  if (!processes) return "The processes of this host cannot be listed, so one may be working in it.";
  const consumers = workingIn(path, processes);
  if (consumers.length > 0) return `It holds nothing unique, but is used by ${consumers.join(", ")}.`;
  return cities.unreadable[0] && `The Gas City ${cities.unreadable[0]} cannot be read, so this may be its rig.`;
}

/** Dirty rigs, and cities that differ. A clone that a city or the intent names is looked at wherever it is. */
async function problemsOfClones(
  host: Host,
  rigs: readonly Rig[],
  { probes, originals, cities, intended }: Surroundings & Users,
): Promise<Problem[]> {
  const probeAt = async (path: string): Promise<Probe | undefined> =>
    probes.find((copy) => copy.path === path) ??
    (existsSync(join(path, ".git")) ? probe(host, { path, bare: false }) : undefined);
  const mismatches = await mapLimited(cities.bindings, AT_ONCE, async (binding) => {
    const copy = await probeAt(binding.path);
    const original = copy && (await recognise(copy, originals).catch(ignore("a city's rig cannot be read")));
    return mismatchOf(binding, original?.rig, rigs);
  });
  const concerned = rigs.filter(
    (rig) =>
      [...probes, ...cities.bindings].some(({ path }) => path === rig.path) ||
      intended.some(({ identity }) => identity === rig.identity),
  );
  const dirty = await mapLimited(concerned, AT_ONCE, async (rig) => {
    const changed = (await probeAt(rig.path))?.files?.changed ?? [];
    return changed.length > 0 ? [dirtyProblem(rig, changed)] : [];
  });
  return [...mismatches, ...dirty].flat();
}

async function classify(
  host: Host,
  copy: Probe,
  original: Original | undefined,
  around: Surroundings & Users,
): Promise<[CopyClass, string]> {
  const { path, failure } = copy;
  const caveat = failure ? `, but it cannot be read in full: ${failure}` : "";
  if (original?.rig?.path === path) return ["registered", `It is the rig ${original.name}${caveat}.`];
  if (copy.bare) {
    const what = original?.identity === path ? `the canonical of ${original.name}` : "a repository with no work tree";
    return ["bare", `It is ${what}${caveat}.`];
  }
  if (copy.gitDir !== copy.commonDir) return ["worktree", `It is a linked worktree of ${copy.commonDir}${caveat}.`];
  if (!original && !failure) return ["unrelated", "It shares no remote and no history with any rig."];
  try {
    if (!original) throw new Error(failure);
    const unique = await uniqueWork(host, copy, original, around);
    if (unique.length > 0)
      return ["unique-work", `Keep it. ${unique.join("; ").replace(/^./, (c) => c.toUpperCase())}.`];
  } catch (error) {
    return ["unique-work", `It cannot be read in full, so it may hold anything: ${explain(error).message}`];
  }
  const use = useOf(path, around);
  if (use) return ["in-use", use];
  return ["duplicate", `The rig ${original.name} or its canonical has all that it holds, and nothing runs in it.`];
}

/** Finds and classes every repository under some folders. All paths are absolute. Changes nothing. */
export async function audit(host: Host, folders: string[], files: { intent?: string; city?: string }): Promise<Audit> {
  const intent = files.intent === undefined ? undefined : readIntent(host, files.intent);
  const where = { host: hostname(), venue: intent?.venue ?? null };
  if (intent && intent.venue.toLowerCase() !== where.host.toLowerCase())
    return { established: false, ...where, copies: [], problems: [], unreadable: [] };
  const city = files.city && realPath(files.city);
  const named = city === undefined ? [] : bindingsOf(host, city);
  const { found, cities: cityFolders, unreadable } = findRepositories(folders.map(searchRoot));
  const met = readFoundCities(
    host,
    cityFolders.filter((folder) => folder !== city),
  );
  const cities = { ...met, bindings: [...named, ...met.bindings] };
  const hasCity = city !== undefined || cityFolders.length > 0;
  const intended = intent?.rigs ?? [];
  for (const folder of unreadable) host.warn(`The folder ${folder} cannot be read, so it was not searched.`);
  // Before any git starts, so that the audit does not count itself.
  const processes = (await liveProcesses(host).catch(ignore("processes cannot be listed")))?.filter(
    ({ pid }) => pid !== process.pid,
  );
  const rigs = hasRecords(host) ? allRigs(host) : [];
  const originals = await openOriginals(host, rigs, intended);
  const probes = await mapLimited(found, AT_ONCE, (each) => probe(host, each));
  const around = { probes, originals, unreadable, processes, cities, intended };
  const copies = await mapLimited(probes, AT_ONCE, async (copy): Promise<Copy> => {
    const { path, remotes, head, files } = copy;
    const original = await recognise(copy, originals).catch((error: unknown) => {
      copy.failure ??= explain(error).message;
      return undefined;
    });
    const [kind, reason] = await classify(host, copy, original, around);
    const remote = remotes.find((identity) => identity === original?.identity) ?? remotes[0] ?? null;
    const isClone = !copy.bare && kind !== "worktree";
    return {
      rig: original?.name ?? null,
      path,
      remote,
      head: head ?? null,
      dirty: copy.failure ? null : Boolean(files?.changed.length),
      contentIdentity: copy.failure ? null : digest([remote, head, files?.state]),
      registered: kind === "registered",
      registeredByGc: hasCity ? cities.bindings.some((rig) => rig.path === path) : undefined,
      consumers: workingIn(path, processes ?? []),
      sourceIntentMatch:
        intent?.rigs.some((rig) => isClone && rig.identity === remote && (rig.path ?? path) === path) ?? null,
      class: kind,
      reason,
    };
  });
  const differences = await mapLimited(intended, AT_ONCE, (rig) => problemsOf(host, rig, rigs));
  const problems = [...differences.flat(), ...(await problemsOfClones(host, rigs, around))];
  return { established: true, ...where, copies, problems, unreadable };
}
