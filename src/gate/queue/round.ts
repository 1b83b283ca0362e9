import type { Policy } from "../../checks/policy/types.ts";
import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { anyReadsBase } from "../../checks/verdicts/reads-base.ts";
import { explain } from "../../host/errors.ts";
import type { Move, Submission } from "../../store/queue/submissions.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import * as cards from "../submissions/failure.ts";
import { Attempts } from "./attempts.ts";
import { type Line, LineUp } from "./line-up.ts";
import { type Action, decide, type Verdict } from "./schedule.ts";
import type { Slots } from "./slots.ts";
import { TargetHealth } from "./target-health.ts";

/** A landing may save a cache that its own run never met. Then its pass cannot clear the target of a later failure. */
function ranOnTodaysCaches({ policy }: Target, pass: Judgement | undefined): boolean {
  if (policy.kind !== "valid" || policy.policy.caches.length === 0) return true;
  const uses = pass?.trial?.caches ?? [];
  return uses.length > 0 && uses.every(({ hit }) => hit === "exact");
}

/** All that a queue knows for as long as its target stays at one tip. */
export class Round {
  readonly health: TargetHealth;
  readonly #lineUp: LineUp;
  #line: Line = { shape: "prefixes", candidates: [], obstacles: new Map() };

  constructor(
    readonly target: Target,
    slots: Slots,
    planBuiltIns: PlanBuiltIns,
    /** The place in the sequence at which the queue first saw each submission. */
    readonly queuedAt: ReadonlyMap<number, number>,
    readonly attempts = new Attempts(),
    passedAt = 0,
  ) {
    this.health = new TargetHealth(target, slots, planBuiltIns, passedAt);
    this.#lineUp = new LineUp(target);
  }

  /** Returns the submissions that give no candidate. */
  async form(submissions: readonly Submission[], solo: ReadonlySet<number>, limit: number): Promise<Line["obstacles"]> {
    const shape = this.health.redChecks.length > 0 ? "alone" : "prefixes";
    this.#line = await this.#lineUp.form({ shape, submissions, solo, limit });
    this.attempts.keepFor(this.#line.candidates);
    return this.#line.obstacles;
  }

  candidate(id: number): Candidate {
    return this.#line.candidates.find(({ submission }) => submission.id === id) as Candidate;
  }

  #verdict({ submission, oldPolicy }: Candidate): Verdict {
    const attempt = this.attempts.get(submission.id);
    if (!attempt?.judgement) return { kind: attempt ? "running" : "untried" };
    const { outcome, policy } = attempt.judgement;
    if (outcome.kind !== "failed") return { kind: outcome.kind === "passed" ? "passed" : "faulted" };
    // The target cannot be asked about a policy that only the submission has.
    if (!oldPolicy || !attempt.failedUnderOld) return { kind: "failed", onTarget: "passed" };
    const [queuedAt = 0, failedAt = 0] = [this.queuedAt.get(submission.id), attempt.ended];
    return { kind: "failed", onTarget: this.health.verdict(outcome.check, policy as Policy, queuedAt, failedAt) };
  }

  decide(slots: number): Action[] {
    const { shape, candidates } = this.#line;
    return decide(
      { shape, candidates: candidates.map((c) => ({ id: c.submission.id, verdict: this.#verdict(c) })) },
      slots,
    );
  }

  /** The failure of a candidate that `decide` wants probed, blamed or held. */
  failedStep(id: number): cards.FailedStep {
    return this.attempts.get(id)?.judgement?.outcome as cards.FailedStep;
  }

  /** The state for a submission that gets no verdict, since the target is red or the host failed. */
  excuse(kind: "hold" | "abandon", id: number): Move {
    const { outcome, trial } = this.attempts.get(id)?.judgement ?? {};
    const cause = outcome?.kind === "failed" ? this.health.outcomeOf(outcome.check) : outcome;
    const failure =
      cause?.kind === "failed"
        ? cards.targetRed(this.target, cause)
        : cards.fromError(cause && "error" in cause ? cause.error : explain("The run gave no outcome."));
    return { state: kind === "hold" ? "held" : "error", failure: cards.fitFailure(failure), trialId: trial?.id };
  }

  /** For each submission in the line, the shortest running trial that holds it, or `null`. Settled ones are left out. */
  activity(): Map<number, number | null> {
    const activity = new Map<number, number | null>();
    const { candidates } = this.#line;
    for (const { submission } of candidates) {
      if (!this.attempts.get(submission.id)?.judgement) activity.set(submission.id, null);
    }
    let holder: number | undefined;
    for (const { submission, parent } of candidates.toReversed()) {
      const { trialId, judgement } = this.attempts.get(submission.id) ?? {};
      if (trialId !== undefined && !judgement) holder = trialId;
      if (holder !== undefined) activity.set(submission.id, holder);
      if (!parent) holder = undefined;
    }
    return activity;
  }

  /**
   * The round after our own landing. Longer candidates keep their trees, so their trials stand, unless a check may read
   * the base: then a failure is as stale as a pass.
   */
  async next(target: Target, landed: Candidate, passedAt: number): Promise<Round> {
    const { attempts } = this;
    this.health.close();
    const isProven = ranOnTodaysCaches(target, attempts.get(landed.submission.id)?.judgement);
    const members = new Set(membersOfCandidate(landed).map(({ submission }) => submission.id));
    attempts.drop((_, id) => members.has(id) || this.#line.shape === "alone" || landed.newPolicy !== undefined);
    for (const candidate of this.#line.candidates) {
      const attempt = attempts.get(candidate.submission.id);
      if (!attempt) continue;
      const { oldPolicy, newPolicy, tree } = candidate;
      if (newPolicy || !oldPolicy || (await anyReadsBase(target.binding.git, oldPolicy, tree))) {
        attempts.drop((other) => other === attempt);
      }
    }
    return new Round(
      target,
      this.health.slots,
      this.health.planBuiltIns,
      this.queuedAt,
      attempts,
      isProven ? passedAt : 0,
    );
  }

  close(): void {
    this.health.close();
    this.attempts.drop();
  }
}
