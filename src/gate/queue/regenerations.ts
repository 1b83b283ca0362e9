// A queue's runs of `[[regenerate]]` rules. They go on beside its other work, one at a time: the next submission most
// often needs the files that this one makes.
import type { Regenerated, Regeneration } from "../../checks/regenerate/regenerate.ts";
import { namedBy } from "../../checks/regenerate/rules.ts";
import { changedPaths, contains } from "../../git/history/history.ts";
import { withFilesOf } from "../../git/objects/edit-tree.ts";
import { stalePaths } from "../../git/objects/merge.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { submissionById } from "../../store/queue/submissions.ts";
import type { Obstacle, Regenerate, Regenerating } from "../candidates/candidate.ts";
import { fitFailure, fromError } from "../submissions/failure.ts";
import { forRegeneration } from "../submissions/waiting.ts";

/** For each submission: enough for it alone, and behind a few others. */
const KEPT = 4;

interface Run {
  readonly request: Regeneration;
  /** All but the tree that its outcome depends on. */
  readonly key: string;
  /** The unlanded submissions whose work it saw. */
  readonly ahead: readonly number[];
}

interface Ended extends Run {
  readonly outcome: Regenerated | Obstacle;
}

export interface Regenerations {
  /** Answers at once. Without an outcome yet, the submission is to wait, and `onEnd` says when to ask again. */
  readonly regenerate: Regenerate;
  /** Ends the run and forgets the outcomes that no open submission can use. */
  prune(open: ReadonlyMap<number, unknown>): void;
  close(): Promise<void>;
}

export function openRegenerations(host: Host, onEnd: () => void): Regenerations {
  const ended = new Map<number, Ended[]>();
  let running: (Run & { id: number; abort: AbortController; done: Promise<void> }) | undefined;
  let isClosed = false;

  const allLandedOr = (ids: readonly number[], others: { has(id: number): boolean }): boolean =>
    ids.every((id) => others.has(id) || submissionById(host, id)?.state === "landed");

  /**
   * An outcome also serves after more work that leaves the rules' files alone, as a workspace's would that was updated
   * back then. So steady landings do not keep it running for ever. Work that it saw must still be there.
   */
  async function serves(old: Ended, now: Run, { target }: Regenerating): Promise<boolean> {
    const { binding, merge, tip } = now.request;
    if (old.key !== now.key) return false;
    if (old.request.merge.tree === merge.tree) return true;
    if (!allLandedOr(old.ahead, new Set(now.ahead)) || !(await contains(binding.git, tip, old.request.tip)))
      return false;
    const rules = (target.policy.kind === "valid" && target.policy.policy.regenerate) || [];
    return (await namedBy(rules, await changedPaths(binding.git, old.request.merge.tree, merge.tree))).length === 0;
  }

  async function carriedOver({ request, outcome }: Ended, { binding, merge }: Regeneration) {
    if (outcome.kind !== "made" || request.merge.tree === merge.tree) return outcome;
    return { ...outcome, tree: await withFilesOf(binding.git, merge.tree, outcome.tree, outcome.paths) };
  }

  function start(id: number, run: Run): void {
    const abort = new AbortController();
    const done = import("../../checks/regenerate/regenerate.ts")
      .then(({ regenerate }) => regenerate(run.request, abort.signal))
      .catch((error: unknown): Obstacle => {
        return { kind: "obstacle", move: { state: "error", failure: fitFailure(fromError(explain(error))) } };
      })
      .then((outcome) => {
        if (!abort.signal.aborted) ended.set(id, [{ ...run, outcome }, ...(ended.get(id) ?? [])].slice(0, KEPT));
        running = undefined;
        onEnd();
      });
    running = { ...run, id, abort, done };
  }

  return {
    async regenerate(request, about) {
      const { target, submission, own, ahead } = about;
      const key = JSON.stringify([target.policy.id, own.includes.map(({ head }) => head), request.merge.stale]);
      const [run, known] = [{ request, key, ahead }, ended.get(submission.id)];
      for (const old of known ?? []) if (await serves(old, run, about)) return carriedOver(old, request);
      // A run that ended meanwhile may be the one that is needed, and its end has this asked again.
      if (!running && !isClosed && known === ended.get(submission.id)) start(submission.id, run);
      return { kind: "obstacle", move: { state: "queued" }, waiting: forRegeneration(stalePaths(request.merge)) };
    },
    prune(open) {
      for (const id of ended.keys()) if (!open.has(id)) ended.delete(id);
      if (running && !(open.has(running.id) && allLandedOr(running.ahead, open))) running.abort.abort();
    },
    async close() {
      isClosed = true;
      running?.abort.abort();
      await running?.done;
    },
  };
}
