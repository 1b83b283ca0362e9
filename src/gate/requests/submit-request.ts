import { setTimeout as sleep } from "node:timers/promises";
import type { Forge, Request } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { gitWords } from "../../git/git.ts";
import { resolveCommit, updateRefs } from "../../git/history/history.ts";
import { fetchRef } from "../../git/remote/fetch.ts";
import { tryFetchingLfsObjects, usesLfs } from "../../git/remote/lfs.ts";
import { refusal } from "../../host/errors.ts";
import { clip, oneLine, shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { unreachable } from "../../rigs/canonical.ts";
import { withLock } from "../../store/processes/locks.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { type SubmitRequest, submitSource } from "../submissions/submit.ts";
import { admit, submittedAs } from "./admit.ts";
import { fitToRules } from "./fit.ts";

export const REQUEST_MOVED = "request_moved";

/** A forge moves a request's ref a moment after the push, so a mismatch is asked about again after these pauses. */
const PAUSES_MS = [0, 500, 1000, 2000];

const FETCHED = "refs/slipway/fetched-request";

async function fetchHead(binding: Binding, forge: Forge, { number, head }: Request): Promise<void> {
  const { git, host, rig, remote } = binding;
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    const fetched = await withLock(host, `fetch-${rig.id}`, async () => {
      const result = await fetchRef(git, remote, forge.headRef(number), FETCHED);
      if (result.status !== 0) throw unreachable(binding, result);
      const commit = await resolveCommit(git, FETCHED);
      await updateRefs(git, { [FETCHED]: null });
      return commit;
    });
    if (fetched === head) return;
  }
  const message = `The forge named ${shortSha(head)} as the head of request ${number}, but git was given another commit.`;
  throw refusal(REQUEST_MOVED, message, "It may just have been pushed to. Look at it, and try again.");
}

async function fetchLargeFiles({ git, remote }: Binding, { number, head }: Request): Promise<void> {
  if (!(await usesLfs(git, head))) return;
  const result = await tryFetchingLfsObjects(git, remote, head);
  if (result.status === 0) return;
  const message = `The Git LFS objects of request ${number} could not be fetched: ${gitWords(result)}`;
  throw refusal(
    "lfs_fetch_failed",
    message,
    "Check that git-lfs is installed, and that the canonical has the objects.",
  );
}

/** Queues the head that `request` names, and no later one. */
export async function submitRequest(
  binding: Binding,
  forge: Forge,
  request: Request,
  { label, adoptPolicy, priority }: { label?: string } & Pick<SubmitRequest, "adoptPolicy" | "priority">,
): Promise<Submission> {
  const { number, target, branch, fromFork } = request;
  const admitted = await admit(forge, request, label ?? null);
  await fetchHead(binding, forge, request);
  await fetchLargeFiles(binding, request);
  // The gate's own commit on the branch is not the author's work.
  const earlier = submittedAs(binding, request);
  const isMoved = earlier && earlier.head !== request.head && (await resolveCommit(binding.git, earlier.head));
  const [head, moves] = isMoved ? [earlier.head, earlier.lineage.moves] : [request.head, undefined];
  const admission = {
    ...admitted,
    lineage: { moves, ...(await fitToRules(binding, forge, request, { head, adoptPolicy })) },
  };
  const workspace = workspacesOf(binding.host, binding.rig.id).find(
    (candidate) => candidate.request === number || (!fromFork && candidate.branch === branch),
  );
  const source = { item: workspace?.item ?? `request-${number}`, head, workspace, admission };
  return submitSource(binding, source, { kind: "land", into: target, adoptPolicy, priority });
}

/** `land --request`. The number may be written as a forge shows it: `#12` or `!12`. */
export async function submitNumbered(
  binding: Binding,
  written: string,
  { item, branch, into, adoptPolicy, priority }: Omit<SubmitRequest, "kind">,
): Promise<Submission> {
  const digits = /^[#!]?([1-9]\d{0,14})$/.exec(written.trim())?.[1];
  if (!digits) {
    throw refusal("usage", `"${clip(written, 60)}" is not a request's number.`, "Write it as in `--request 12`.");
  }
  if (item !== undefined || branch !== undefined) {
    throw refusal("usage", "`--request` was given with an item or `--branch`.", "Name only one of them.");
  }
  const forge = await requireForge(binding);
  const request = await forge.readRequest(Number(digits));
  if (into !== undefined && into !== request.target) {
    const message = `Request ${digits} aims at ${oneLine(request.target)}, not at ${clip(into, 200)}.`;
    throw refusal("usage", message, "Leave out `--into`, or change the request's target on the forge.");
  }
  return submitRequest(binding, forge, request, { adoptPolicy, priority });
}
