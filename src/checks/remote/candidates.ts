// The runner notes each ref before it pushes it, and removes only noted refs. So a crash leaves nothing unknown
// behind, and the refs of another runner on the same canonical are never touched.
import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { configValue, subsections } from "../../git/config.ts";
import {
  CANDIDATE_REFS,
  deleteCandidateRefs,
  listCandidateRefs,
  pushCandidateRef,
} from "../../git/remote/candidate-refs.ts";
import { lfsSetting, uploadLfsObjects } from "../../git/remote/lfs.ts";
import { explain, fault, refusal } from "../../host/errors.ts";
import { listFolder, uniqueName, writeAtomically } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { HOUR } from "../../host/values/duration.ts";
import { splitCredentials } from "../../rigs/address.ts";
import { type Binding, bind } from "../../rigs/binding.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import type { TrialRequest } from "../trial-types.ts";
import type { RemoteRequest } from "./request.ts";

/** A push can outlive the runner that started it, so a ref that is not there yet is looked for this long. */
const LATE_PUSH_MS = HOUR;
const NO_RIGHT = /error: 403|permission.* denied|denied to|not allowed to (push|upload)/i;

/** Only the runner publishes, so its memory is the whole truth about which refs are in use. */
const inUse = new Set<string>();

const notesFolder = (host: Host): string => join(host.paths.state, "candidates");
const notesOf = ({ host, rig }: Binding): string => join(notesFolder(host), String(rig.id));
const noteOf = (binding: Binding, ref: string): string => join(notesOf(binding), basename(ref));
const forget = (binding: Binding, ref: string): void => rmSync(noteOf(binding, ref), { force: true });

/** Read from the rig, never from the candidate, which must not choose where a worker's credentials go. */
async function sourcesOf({ git, config, rig }: Binding): Promise<Record<string, string>> {
  const keys = subsections(config, "submodule", "url").map((name) => `submodule.${name}.url`);
  const sources = keys.map((key): [string, string | undefined] => [key, configValue(config, key)]);
  if (!rig.hosted) {
    sources.push(["lfs.url", configValue(config, "lfs.url") ?? (await lfsSetting(git, "HEAD", "lfs.url"))]);
  }
  return Object.fromEntries(sources.flatMap(([key, url]) => (url ? [[key, splitCredentials(url).url]] : [])));
}

async function push(binding: Binding, ref: string, commit: string): Promise<void> {
  const { git, remote, rig } = binding;
  await uploadLfsObjects(git, remote, commit);
  writeAtomically(noteOf(binding, ref), "");
  const result = await pushCandidateRef(git, remote, ref, commit);
  if (result.kind === "pushed") return;
  if (result.kind === "unknown" && !NO_RIGHT.test(result.words)) {
    const message = `The canonical ${rig.url} did not answer: ${result.words}`;
    throw fault(UNREACHABLE, message, "Check the network and your git credentials.");
  }
  forget(binding, ref);
  throw refusal(
    "candidate_refused",
    `The canonical ${rig.url} refused the ref from which a worker would fetch the candidate: ${result.words}`,
    `Let this machine push and delete ${CANDIDATE_REFS}* there, or run checks here with executor = "sandbox".`,
  );
}

/** Puts a candidate where workers can fetch it, under a ref of this trial's own. Call `withdrawCandidate` afterwards. */
export async function publishCandidate(
  trial: Pick<TrialRequest, "binding" | "commit" | "tree" | "target" | "base">,
): Promise<RemoteRequest> {
  const { binding, commit, tree, target, base } = trial;
  const { name, url, branch, hosted, identity } = binding.rig;
  const sources = await sourcesOf(binding);
  const ref = CANDIDATE_REFS + uniqueName() + uniqueName();
  inUse.add(ref);
  try {
    await push(binding, ref, commit);
  } catch (error) {
    inUse.delete(ref);
    throw error;
  }
  const served = hosted ? basename(identity) : null;
  return { rig: name, url, hosted: served, sources, branch, ref, commit, tree, target, base };
}

async function remove(binding: Binding, refs: string[]): Promise<void> {
  const words = await deleteCandidateRefs(binding.git, binding.remote, refs).catch((error) => explain(error).message);
  if (words === undefined) for (const ref of refs) forget(binding, ref);
  else binding.host.warn(`${refs.join(", ")} could not be removed from ${binding.rig.url} for now: ${words}`);
}

/** Never throws: a ref that cannot be removed now is left to `sweepCandidates`. */
export async function withdrawCandidate(binding: Binding, { ref }: Pick<RemoteRequest, "ref">): Promise<void> {
  await remove(binding, [ref]);
  inUse.delete(ref);
}

async function sweep(binding: Binding, left: readonly string[]): Promise<void> {
  const there = await listCandidateRefs(binding.git, binding.remote);
  for (const ref of left.filter((each) => !there.includes(each))) {
    if (Date.now() - statSync(noteOf(binding, ref)).mtimeMs > LATE_PUSH_MS) forget(binding, ref);
  }
  const found = left.filter((ref) => there.includes(ref));
  if (found.length > 0) await remove(binding, found);
}

/** A chore of the runner: removes the refs that a crash or an outage left. With none noted, it asks no canonical. */
export async function sweepCandidates(host: Host): Promise<void> {
  for (const id of listFolder(notesFolder(host))) {
    const folder = join(notesFolder(host), id);
    const rig = rigById(host, Number(id));
    const left = listFolder(folder)
      .map((name) => CANDIDATE_REFS + name)
      .filter((ref) => !inUse.has(ref));
    if (!rig) rmSync(folder, { recursive: true, force: true });
    if (!rig || left.length === 0) continue;
    try {
      await sweep(await bind(host, rig), left);
    } catch (error) {
      host.warn(`Candidate refs may be left on ${rig.url}: ${explain(error).message}`);
    }
  }
}
