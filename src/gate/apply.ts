// `slipway check --apply`: putting what the steps rewrote into the author's files.
import { readFileSync } from "node:fs";
import { gitIn } from "../git/checkout/worktrees.ts";
import type { Git } from "../git/git.ts";
import { applyPatch } from "../git/objects/patches.ts";
import { openRepository } from "../git/repository.ts";
import { refusal } from "../host/errors.ts";
import { inQuotes, oneLine, someOf } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Submission } from "../store/queue/submissions.ts";
import { trialById } from "../store/queue/trials.ts";
import { findWorkspace, worktreeOf } from "../workspaces/find.ts";
import { named } from "./submissions/failure.ts";
import type { SourceRequest } from "./submissions/source.ts";

/** A step that still changes files after this many of its own changes were taken, as with a date, will not stop. */
const ROUNDS_FOR_A_STEP = 3;

export interface Applied {
  /** The last check. */
  readonly ended: Submission;
  readonly applied: readonly string[];
  /** The files whose changes did not fit. */
  readonly left: readonly string[];
}

async function checkoutOf(binding: Binding, { item, branch, here }: SourceRequest): Promise<Git> {
  if (branch !== undefined) {
    const message = `\`--apply\` changes a checkout's files, and \`--branch\` checks only the commits of ${inQuotes(branch)}.`;
    throw refusal("usage", message, "Run `slipway check --apply` in a workspace or a client that has that work.");
  }
  const root = item === undefined && here && !here.sharesRig ? here.checkout.root : undefined;
  if (here && root)
    return (await openRepository(binding.host.env, { gitDir: here.checkout.gitDir, workTree: root })).git;
  return gitIn(binding.git, worktreeOf(binding, findWorkspace(binding, item, here)));
}

function warnOfLeft({ host }: Binding, ended: Submission, left: readonly string[]): void {
  const update = ended.workspaceId === null ? `merge ${ended.target}` : `run \`slipway update${named(ended)}\``;
  host.warn(
    `The changes to ${oneLine(someOf(left))} were not applied: the lines were edited during the check, or differ on ${ended.target}. Commit, ${update}, and apply again.`,
  );
}

/** A trial stops at the first step that rewrites, so `check` is called again until none does. */
export async function checkAndApply(
  binding: Binding,
  request: SourceRequest,
  check: () => Promise<Submission>,
): Promise<Applied> {
  const git = await checkoutOf(binding, request);
  const [applied, rounds] = [new Set<string>(), new Map<string, number>()];
  for (;;) {
    const ended = await check();
    const hasVerdict = ended.state === "passed" || ended.state === "failed";
    const trial = hasVerdict && ended.trialId !== null ? trialById(binding.host, ended.trialId) : undefined;
    const [taken, left]: [string[], string[]] = [[], []];
    for (const { step, patch } of trial?.runs ?? []) {
      const round = (rounds.get(step) ?? 0) + 1;
      if (!patch || round > ROUNDS_FOR_A_STEP) continue;
      rounds.set(step, round);
      const result = await applyPatch(git, readFileSync(patch));
      taken.push(...result.applied);
      left.push(...result.left);
    }
    for (const path of taken) applied.add(path);
    if (taken.length > 0 && ended.state === "failed") continue;
    if (left.length > 0) warnOfLeft(binding, ended, left);
    // What a passing step changed may be new each time, so the last check only confirms.
    const last = taken.length > 0 ? await check() : ended;
    return { ended: last, applied: [...applied], left: [...new Set(left)] };
  }
}
