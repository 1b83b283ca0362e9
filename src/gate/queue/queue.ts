import { isDeepStrictEqual } from "node:util";
import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { errorCode, explain, type SlipwayError } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { HOUR, MINUTE, SECOND } from "../../host/values/duration.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { database } from "../../store/database/database.ts";
import {
  type Move,
  moveSubmission,
  queuedFor,
  type Submission,
  submissionById,
} from "../../store/queue/submissions.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { membersOfCandidate } from "../candidates/candidate.ts";
import { noteLanding, targetAt } from "../candidates/target.ts";
import { isPass, land } from "../landing/landing.ts";
import { withLandingLock } from "../landing/lock.ts";
import { reconcile, refuseRewind } from "../landing/reconcile.ts";
import { WaitingRoom } from "../requests/waiting-room.ts";
import * as cards from "../submissions/failure.ts";
import { Backoff } from "./backoff.ts";
import { findClash } from "./clash.ts";
import { Round } from "./round.ts";
import { type Action, batchLimit, riskAfterBlame, riskAfterLanding } from "./schedule.ts";
import { nextInSequence } from "./sequence.ts";
import type { Claimant, Slots } from "./slots.ts";

/** Carries out the scheduler's actions for one target of one rig. A fault here holds this queue and no other. */
export class Queue implements Claimant {
  #round: Round | undefined;
  /** What holds every submission, such as a canonical that does not answer. */
  #block: SlipwayError | undefined;
  #seen = new Map<number, Submission>();
  readonly #queuedAt = new Map<number, number>();
  readonly #solo = new Set<number>();
  /** Blamed submissions, out of the line while their failure is explained. */
  readonly #blamed = new Map<number, AbortController>();
  readonly #nextLook = new Backoff(SECOND, MINUTE);
  readonly #nextRecheck = new Backoff(30 * SECOND, HOUR);
  readonly #waitingRoom = new WaitingRoom(() => this.wake());
  #risk = 0;
  #mustLook = true;
  #mustStep = false;
  #mayStart = false;
  #isResting = false;
  #isClosed = false;
  #stepping: Promise<void> | undefined;

  constructor(
    readonly host: Host,
    readonly rigId: number,
    readonly branch: string,
    readonly slots: Slots,
    readonly planBuiltIns: PlanBuiltIns,
  ) {
    slots.join(this);
  }

  get isBusy(): boolean {
    return this.#stepping !== undefined;
  }

  /** Whether its last step found nothing to do, or a pause. */
  get isResting(): boolean {
    return this.#isResting;
  }

  /** Something has changed. Steps run one after another, never at once. */
  wake(): void {
    this.#mustStep = true;
    this.#mayStart = false;
    this.#stepping ??= Promise.resolve().then(async () => {
      while (this.#mustStep && !this.#isClosed) {
        this.#mustStep = false;
        this.#mayStart = false;
        await this.#step().catch((error: unknown) => this.#holdAll(explain(error)));
        this.slots.dispatch();
      }
      this.#stepping = undefined;
    });
  }

  /** Cancels the runs, and lets a push that is under way finish. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.slots.leave(this);
    await this.#stepping;
    this.#waitingRoom.close();
    this.#round?.close();
    for (const abort of this.#blamed.values()) abort.abort();
    this.#nextLook.reset();
    this.#nextRecheck.reset();
  }

  #starts(free: number): Action[] {
    return (this.#mayStart && this.#round?.decide(free).filter(({ kind }) => kind === "start")) || [];
  }

  wants(free: number): number {
    return this.#starts(free).length;
  }

  take(count: number): Promise<void>[] {
    const round = this.#round as Round;
    return this.#starts(count).map(({ id }) =>
      round.attempts
        .start(round.target, round.candidate(id), this.planBuiltIns, () => this.#showActivity())
        .finally(() => this.wake()),
    );
  }

  async #step(): Promise<void> {
    const open = queuedFor(this.host, this.rigId, this.branch);
    this.#notice(open);
    this.#isResting = open.length === 0 || rigById(this.host, this.rigId)?.paused === true;
    if (this.#isResting) return this.#rest(open);
    if (this.#mustLook) return this.#look();
    if (this.#block) return this.#holdAll(this.#block);
    const round = this.#round as Round;
    const line = this.#waitingRoom.admit(open).filter(({ id }) => !this.#blamed.has(id));
    const solo = this.#waitingRoom.isOneByOne ? new Set(this.#seen.keys()) : this.#solo;
    const limit = batchLimit(this.slots.maxFor(this.rigId), this.#risk);
    const obstacles = await round.form(line, solo, limit);
    // A limit that has shrunk leaves some out of the line.
    const leftOut = line.slice(limit).filter(({ id, state }) => state === "testing" && !round.candidate(id));
    this.#move(leftOut.map(({ id }) => [id, { state: "queued" }]));
    this.#move(obstacles);
    for (const action of round.decide(0)) await this.#carryOut(round, action);
    if (round !== this.#round || this.#mustLook) return;
    this.#showActivity();
    this.#watchTarget(
      round,
      [...obstacles.values()].some(({ state }) => state === "held"),
    );
    this.#mayStart = true;
  }

  /** A new or nudged submission is judged on the canonical's tip of now. `resume` starts afresh. */
  #notice(open: readonly Submission[]): void {
    for (const { id, nudges, resumes } of open) {
      const before = this.#seen.get(id);
      if (!before) this.#queuedAt.set(id, nextInSequence());
      if (nudges !== before?.nudges) this.#mustLook = true;
      if (before && resumes !== before.resumes) this.#enter(undefined);
    }
    this.#seen = new Map(open.map((submission) => [submission.id, submission]));
    for (const [id, abort] of this.#blamed) if (!this.#seen.has(id)) abort.abort();
    for (const id of this.#queuedAt.keys()) if (!this.#seen.has(id)) this.#queuedAt.delete(id);
    for (const id of this.#solo) if (!this.#seen.has(id)) this.#solo.delete(id);
  }

  /** While paused, runs that are under way go on, but nothing starts or lands. */
  #rest(open: readonly Submission[]): void {
    this.#mustLook = true;
    this.#nextLook.reset();
    this.#nextRecheck.reset();
    if (open.length === 0) this.#enter(undefined);
    this.#round?.attempts.drop((_, id) => !this.#seen.has(id));
    this.#requeue(({ id, state }) => state === "testing" && !this.#round?.activity().get(id));
  }

  #enter(round: Round | undefined): void {
    this.#round?.close();
    this.#round = round;
    this.#nextRecheck.reset();
  }

  async #look(): Promise<void> {
    this.#mustLook = false;
    const binding = await bindRegistered(this.host, this.rigId);
    const tip = await withLandingLock(this.host, this.rigId, () => reconcile(binding, this.branch));
    await refuseRewind(binding, this.branch, tip);
    await this.#waitingRoom.attach(binding);
    const hasMoved = tip !== this.#round?.target.tip;
    if (hasMoved)
      this.#enter(new Round(await targetAt(binding, this.branch, tip), this.slots, this.planBuiltIns, this.#queuedAt));
    if (hasMoved) this.#nextLook.reset();
    if (hasMoved || this.#block) this.#requeue(({ state }) => state === "held");
    this.#block = undefined;
    this.#mustStep = true;
  }

  #lookLater(): void {
    this.#nextLook.schedule(() => {
      this.#mustLook = true;
      this.wake();
    });
  }

  /** While anything is held, looks whether the target has moved, and more rarely whether it is still red. */
  #watchTarget(round: Round, hasHeld: boolean): void {
    const red = round.health.redChecks;
    if (hasHeld || red.length > 0) this.#lookLater();
    if (red.length === 0) return;
    this.#nextRecheck.schedule(() => {
      const [id] = this.#seen.keys();
      for (const check of round.health.redChecks) if (id) this.#probe(round, check, id);
    });
  }

  #probe(round: Round, check: string, id: number): void {
    void round.health.probe(check, id).then((hasHealed) => {
      if (hasHealed) round.attempts.drop(({ judgement }) => judgement?.outcome.kind === "failed");
      this.wake();
    });
  }

  async #carryOut(round: Round, { kind, id }: Action): Promise<void> {
    if (kind === "cancel") round.attempts.drop((_, other) => other === id);
    else if (kind === "probe") this.#probe(round, round.failedStep(id).check, id);
    else if (kind === "hold" || kind === "abandon") this.#move([[id, round.excuse(kind, id)]]);
    else if (kind === "blame") void this.#blame(round, id);
    else if (kind === "land") await this.#land(round, id);
    if (kind === "abandon" || kind === "blame" || kind === "land") this.#mustStep = true;
  }

  async #blame(round: Round, id: number): Promise<void> {
    const { submission, own, oldPolicy: policy } = round.candidate(id);
    const [step, attempt, abort] = [round.failedStep(id), round.attempts.get(id), new AbortController()];
    this.#blamed.set(id, abort);
    this.#risk = riskAfterBlame(this.#risk);
    const suspect = policy &&
      attempt?.failedUnderOld && { target: round.target, submission, own, policy, check: step.check };
    // The verdict stands even when the search for its cause does not work out.
    const clashes = suspect
      ? await findClash(suspect, this.slots, abort.signal, this.planBuiltIns).catch(() => [])
      : [];
    const card = clashes.length > 0 ? cards.clashed(submission, step, clashes) : cards.stepFailed(submission, step);
    this.#move([[id, { state: "failed", failure: cards.fitFailure(card), trialId: attempt?.trialId }]]);
    this.#blamed.delete(id);
    this.wake();
  }

  async #land(round: Round, id: number): Promise<void> {
    const candidate = round.candidate(id);
    const { judgement: pass, ended: passedAt = 0 } = round.attempts.get(id) ?? {};
    if (!isPass(pass) || this.#isClosed) return;
    const result = await withLandingLock(this.host, this.rigId, () => land(round.target, candidate, pass));
    if (result.kind === "landed") {
      const { length } = membersOfCandidate(candidate);
      noteLanding(result.target, length);
      this.#risk = riskAfterLanding(this.#risk, length);
      this.#round = await round.next(result.target, candidate, pass.hasReuse ? 0 : passedAt);
      this.#nextLook.reset();
      this.#nextRecheck.reset();
      this.#requeue(({ state }) => state === "held");
    } else if (result.kind === "overtaken") {
      this.#mustLook = true;
    } else if (candidate.parent) {
      for (const { submission } of membersOfCandidate(candidate)) this.#solo.add(submission.id);
    } else {
      this.#move([[id, { state: "error", failure: cards.fitFailure(result.failure) }]]);
    }
  }

  #holdAll(error: SlipwayError): void {
    // What `stop` cut off is no reason to hold anything.
    if (this.#isClosed) return;
    const isFinal = errorCode(error) === "unknown_target";
    const move: Move = { state: isFinal ? "error" : "held", failure: cards.fitFailure(cards.fromError(error)) };
    this.#block = error;
    this.#move([...this.#seen.keys()].filter((id) => !this.#blamed.has(id)).map((id) => [id, move]));
    this.#lookLater();
  }

  #showActivity(): void {
    if (this.#block || this.#isClosed) return;
    const activity = [...(this.#round?.activity() ?? [])].filter(([id]) => !this.#blamed.has(id));
    this.#move(activity.map(([id, trialId]) => [id, trialId ? { state: "testing", trialId } : { state: "queued" }]));
  }

  #requeue(applies: (submission: Submission) => boolean): void {
    const chosen = queuedFor(this.host, this.rigId, this.branch).filter(applies);
    this.#move(chosen.map(({ id }) => [id, { state: "queued" }]));
  }

  #move(moves: Iterable<readonly [number, Move]>): void {
    const news = [...moves].filter(([id, { state, failure = null, trialId }]) => {
      const now = submissionById(this.host, id);
      return (
        now?.state !== state ||
        !isDeepStrictEqual(now.failure, failure) ||
        (trialId !== undefined && now.trialId !== trialId)
      );
    });
    if (news.length === 0) return;
    database(this.host).transaction(() => {
      for (const [id, move] of news) moveSubmission(this.host, id, move);
    });
  }
}
