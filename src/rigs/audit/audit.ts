import { statSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname } from "node:path";
import { mapLimited } from "../../host/concurrency.ts";
import { ignore } from "../../host/debug.ts";
import { explain, refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { type LiveProcess, liveProcesses, workingIn } from "../../host/processes/processes.ts";
import { digest } from "../../host/values/text.ts";
import { hasRecords } from "../../store/database/database.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { readCity } from "../gas-city.ts";
import { readIntent } from "../intent.ts";
import type { Problem } from "../verify.ts";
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

async function classify(
  host: Host,
  copy: Probe,
  original: Original | undefined,
  around: Surroundings & { processes: LiveProcess[] | undefined },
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
  if (!around.processes) return ["in-use", "The processes of this host cannot be listed, so one may be working in it."];
  const consumers = workingIn(path, around.processes);
  if (consumers.length > 0) return ["in-use", `It holds nothing unique, but is used by ${consumers.join(", ")}.`];
  return ["duplicate", `The rig ${original.name} or its canonical has all that it holds, and nothing runs in it.`];
}

/** Finds and classes every repository under some folders. All paths are absolute. Changes nothing. */
export async function audit(host: Host, folders: string[], files: { intent?: string; city?: string }): Promise<Audit> {
  const intent = files.intent === undefined ? undefined : readIntent(host, files.intent);
  const where = { host: hostname(), venue: intent?.venue ?? null };
  if (intent && intent.venue.toLowerCase() !== where.host.toLowerCase())
    return { established: false, ...where, copies: [], problems: [], unreadable: [] };
  const city = files.city === undefined ? undefined : readCity(host, files.city);
  const { found, unreadable } = findRepositories(folders.map(searchRoot));
  for (const folder of unreadable) host.warn(`The folder ${folder} cannot be read, so it was not searched.`);
  // Before any git starts, so that the audit does not count itself.
  const processes = (await liveProcesses(host).catch(ignore("processes cannot be listed")))?.filter(
    ({ pid }) => pid !== process.pid,
  );
  const rigs = hasRecords(host) ? allRigs(host) : [];
  const originals = await openOriginals(host, rigs, intent?.rigs ?? []);
  const probes = await mapLimited(found, AT_ONCE, (each) => probe(host, each));
  const copies = await mapLimited(probes, AT_ONCE, async (copy): Promise<Copy> => {
    const { path, remotes, head, files } = copy;
    const original = await recognise(copy, originals).catch((error: unknown) => {
      copy.failure ??= explain(error).message;
      return undefined;
    });
    const [kind, reason] = await classify(host, copy, original, { probes, originals, unreadable, processes });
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
      registeredByGc: city?.rigs.some((rig) => rig.path === path),
      consumers: workingIn(path, processes ?? []),
      sourceIntentMatch:
        intent?.rigs.some((rig) => isClone && rig.identity === remote && (rig.path ?? path) === path) ?? null,
      class: kind,
      reason,
    };
  });
  const problems = await mapLimited(intent?.rigs ?? [], AT_ONCE, (rig) => problemsOf(host, rig, rigs));
  return { established: true, ...where, copies, problems: problems.flat(), unreadable };
}
