// All of a queue's I/O. It carries out the reducer's effects and reports back, and decides nothing.

import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { anyReadsBase } from "../../checks/verdicts/reads-base.ts";
import { type Site, siteFor } from "../../forges/site.ts";
import { ignore } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import type { Binding } from "../../rigs/binding.ts";
import { lookAhead } from "../../rigs/fast-forward.ts";
import { database } from "../../store/database/database.ts";
import { queuedFor } from "../../store/queue/line.ts";
import { takeQueueMessages } from "../../store/queue/messages.ts";
import { moveSubmission, setRegenerated, submissionById } from "../../store/queue/submissions.ts";
import { setMembers } from "../../store/queue/trials.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { parentsNow } from "../../workspaces/own-work/stack.ts";
import { type Candidate, formCandidate, membersOfCandidate, readHistories } from "../candidates/candidate.ts";
import { type Case, judge, policiesOf, prove } from "../candidates/judge.ts";
import { noteLanding, type Target, targetAt } from "../candidates/target.ts";
import { isPass, land } from "../landing/landing.ts";
import { withLandingLock } from "../landing/lock.ts";
import { reconcile, refuseRewind } from "../landing/reconcile.ts";
import { openPacer } from "../requests/pacer.ts";
import { confirmRequest } from "../requests/standing.ts";
import * as cards from "../submissions/failure.ts";
import { needsSlotNow, runsUrgently, startable } from "./advance.ts";
import { findClash } from "./clash.ts";
import type { Chain, Effect, Event, FormedChain } from "./events.ts";
import { probeTarget } from "./probe.ts";
import { reduce } from "./reduce.ts";
import { openRegenerations } from "./regenerations.ts";
import type { Claimant, Run, Slots } from "./slots.ts";
import { EMPTY_QUEUE, isResting } from "./state.ts";
import { idsOf } from "./step.ts";
import { touchesOf } from "./touches.ts";

type Of<Kind extends Effect["kind"]> = Extract<Effect, { kind: Kind }>;

export interface Queue {
  isBusy(): boolean;
  isResting(): boolean;
  /** Reads the store again. */
  wake(): void;
  /** Cancels the runs, and lets a push that is under way finish. */
  close(): Promise<void>;
}

/** One target of one rig. A fault here holds this queue and no other. */
export function openQueue(host: Host, rigId: number, branch: string, slots: Slots, planBuiltIns: PlanBuiltIns): Queue {
  let state = EMPTY_QUEUE;
  let isClosed = false;
  /** From the last look. */
  let forge: { binding: Binding; site: Site | undefined } | undefined;
  /** The effect that the state is busy with. */
  let current: Promise<void> | undefined;
  /** By run, by blamed submission or by timer: what ends it early. */
  const stops = new Map<string, () => void>();
  // A `form` that is under way may have been told to wait, so its answer must come first.
  const regenerations = openRegenerations(
    host,
    () => void Promise.resolve(current).then(() => report({ kind: "regenerated" })),
  );

  const pacer = openPacer((id) => report({ kind: "due", id }));

  function listing(): Event {
    return database(host).transaction(() => ({
      kind: "listed",
      open: queuedFor(host, rigId, branch).map((submission) => ({ submission, parents: parentsNow(host, submission) })),
      messages: takeQueueMessages(host, rigId, branch),
      isPaused: rigById(host, rigId)?.paused === true,
      slots: slots.maxFor(rigId),
    }));
  }

  /** Returns the runs that it started. */
  function send(event: Event): Run[] {
    if (isClosed) return [];
    const next = reduce(state, event);
    state = next.state;
    const moves = next.effects.filter((effect) => effect.kind === "move");
    if (moves.length > 0) write(moves);
    return next.effects.flatMap((effect) => carryOut(effect) ?? []);
  }

  function write(moves: readonly Of<"move">[]): void {
    try {
      database(host).transaction(() => {
        for (const { id, move } of moves) moveSubmission(host, id, move);
      });
    } catch (error) {
      retryLater(error);
    }
  }

  /** The next listing shows the reducer what the store has missed. */
  function retryLater(error: unknown): void {
    host.warn(`The queue of ${branch} cannot use its records: ${explain(error).message}`);
    after("retry", SECOND, undefined);
  }

  /** An effect may have changed the store, as a landing does, so that is read first. */
  function report(event: Event | undefined): void {
    if (isClosed) return;
    let listed: Event | undefined;
    try {
      listed = listing();
    } catch (error) {
      retryLater(error);
    }
    for (const each of [listed, event]) if (each) send(each);
    if (listed) regenerations.prune(state.members);
    slots.dispatch();
  }

  function stop(name: string): void {
    stops.get(name)?.();
    stops.delete(name);
  }

  function after(name: string, ms: number, event: Event | undefined): void {
    stop(name);
    const timer = setTimeout(() => {
      stops.delete(name);
      report(event);
    }, ms);
    stops.set(name, () => clearTimeout(timer));
  }

  async function stoppable(name: string, act: (signal: AbortSignal) => Promise<Event | undefined>): Promise<void> {
    const abort = new AbortController();
    stops.set(name, () => abort.abort());
    // What it reports must not reach the reducer in the middle of a step's effects.
    await Promise.resolve();
    const event = await act(abort.signal);
    stops.delete(name);
    if (!abort.signal.aborted) report(event);
  }

  function exclusively(act: Promise<Event>): void {
    const faulted = (error: unknown): Event => ({
      kind: "faulted",
      failure: cards.fitFailure(cards.fromError(explain(error))),
    });
    current = act.catch(faulted).then(report);
  }

  async function look(): Promise<Event> {
    const binding = await bindRegistered(host, rigId);
    const tip = await withLandingLock(host, rigId, () => reconcile(binding, branch));
    await refuseRewind(binding, branch, tip);
    forge = { binding, site: await siteFor(binding, branch) };
    const known = state.tip?.target;
    const target = known?.tip === tip ? known : await targetAt(binding, branch, tip);
    return { kind: "looked", target, isOneByOne: forge.site?.landing === "merge" };
  }

  async function formChain(target: Target, { onto, members }: Chain): Promise<FormedChain> {
    const results: FormedChain["results"][number][] = [];
    let last = onto;
    const submissions = members.map(({ submission }) => submission);
    const histories = members.length > 1 ? await readHistories(target, submissions) : undefined;
    const regenerate = state.isOneByOne ? undefined : regenerations.regenerate;
    for (const { submission, parents } of members) {
      const result = await formCandidate(target, last, submission, { regenerate, histories });
      results.push({ id: submission.id, parents, result });
      if (result.kind === "obstacle" || isClosed) break;
      last = result;
    }
    return { onto, results };
  }

  async function form({ target, chains }: Of<"form">): Promise<Event> {
    const formed: FormedChain[] = [];
    for (const chain of chains) if (!isClosed) formed.push(await formChain(target, chain));
    return { kind: "formed", chains: formed };
  }

  async function predict({ target, submissions }: Of<"predict">): Promise<Event> {
    return { kind: "predicted", touches: await touchesOf(target, submissions) };
  }

  function caseOf(target: Target, candidate: Candidate, signal: AbortSignal, onTrial?: Case["onTrial"]): Case {
    const [{ commit, tree, submission }, members] = [candidate, idsOf(candidate)];
    return {
      ...{ target, commit, tree, signal, planBuiltIns },
      policies: policiesOf(candidate),
      size: members.length,
      submissionId: submission.id,
      purpose: "candidate",
      onTrial(trialId) {
        setMembers(host, trialId, members);
        if (candidate.oldPolicy?.regenerate)
          for (const each of membersOfCandidate(candidate)) setRegenerated(host, each.submission.id, each.regenerated);
        onTrial?.(trialId);
      },
    };
  }

  async function judgeCandidate({ run, target, candidate, only }: Of<"judge">, signal: AbortSignal): Promise<Event> {
    const { id } = candidate.submission;
    const what = caseOf(target, candidate, signal, (trialId) => send({ kind: "recorded", id, run, trialId }));
    if (branch === target.binding.rig.branch) void lookAhead(target.binding);
    return { kind: "judged", id, run, judgement: await judge({ ...what, only, inSlot: slots.lentTo(rigId) }) };
  }

  function startRun(effect: Of<"judge">): Run {
    const { run, candidate } = effect;
    return {
      done: stoppable(`run ${run}`, (signal) => judgeCandidate(effect, signal)),
      isEnding: () => !stops.has(`run ${run}`),
      displace() {
        if (runsUrgently(state, candidate.submission.id)) return false;
        send({ kind: "displaced", run });
        return true;
      },
    };
  }

  async function proveTogether({ target, members }: Of<"prove">): Promise<Event> {
    const ids = members.map(({ submission }) => submission.id);
    const { results } = await formChain(target, { onto: undefined, members });
    // Only a submission's own turn may change the policy.
    const isPlain = results.every(({ result }) => result.kind === "candidate" && result.oldPolicy && !result.newPolicy);
    const candidate = isPlain ? (results[ids.length - 1]?.result as Candidate | undefined) : undefined;
    const judgement = candidate && (await prove(caseOf(target, candidate, new AbortController().signal)));
    return { kind: "proved", ids, proof: judgement && { candidate, judgement } };
  }

  async function probe(
    { run, id, target, policy, check }: Of<"probe">,
    signal: AbortSignal,
  ): Promise<Event | undefined> {
    const judgement = await probeTarget({ target, policy, check, submissionId: id, signal, planBuiltIns }, slots);
    return judgement && { kind: "probed", run, judgement };
  }

  async function explainFailure(
    { target, candidate, step, policy, trialId }: Of<"explain">,
    signal: AbortSignal,
  ): Promise<Event> {
    const { submission, own } = candidate;
    const suspect = policy && { target, submission, own, policy, check: step.check };
    const clashes = suspect
      ? await findClash(suspect, slots, signal, planBuiltIns).catch(
          ignore("the verdict stands without the search for its cause", []),
        )
      : [];
    const failure = clashes.length > 0 ? cards.clashed(submission, step, clashes) : cards.stepFailed(submission, step);
    return {
      kind: "explained",
      id: submission.id,
      move: { state: "failed", failure: cards.fitFailure(failure), trialId },
    };
  }

  async function landCandidate({ target, candidate, judgement, others }: Of<"land">): Promise<Event> {
    if (!isPass(judgement)) throw new Error("Only a candidate that passed may land.");
    const result = await withLandingLock(host, rigId, () => land(target, candidate, judgement));
    if (result.kind === "overtaken") return result;
    if (result.kind === "refused") return { kind: "refused", candidate, failure: cards.fitFailure(result.failure) };
    noteLanding(result.target, membersOfCandidate(candidate).length);
    const readingBase: number[] = [];
    for (const { submission, oldPolicy, tree } of others)
      if (oldPolicy && (await anyReadsBase(target.binding.git, oldPolicy, tree))) readingBase.push(submission.id);
    return { ...result, candidate, readingBase };
  }

  async function ask({ submission }: Of<"ask">): Promise<Event> {
    const { id } = submission;
    const mayLand = await confirmRequest(forge?.binding as Binding, submission, "poll").catch((error: unknown) =>
      host.warn(explain(error).message),
    );
    return { kind: "asked", id, isSettled: mayLand === true || submissionById(host, id)?.endedAt !== null };
  }

  function carryOut(effect: Effect): Run | undefined {
    if (effect.kind === "judge") return startRun(effect);
    if (effect.kind === "look") exclusively(look());
    else if (effect.kind === "form") exclusively(form(effect));
    else if (effect.kind === "predict") exclusively(predict(effect));
    else if (effect.kind === "prove") exclusively(proveTogether(effect));
    else if (effect.kind === "land") exclusively(landCandidate(effect));
    else if (effect.kind === "probe") void stoppable(`run ${effect.run}`, (signal) => probe(effect, signal));
    else if (effect.kind === "cancel") stop(`run ${effect.run}`);
    else if (effect.kind === "explain")
      void stoppable(`blame ${effect.candidate.submission.id}`, (signal) => explainFailure(effect, signal));
    else if (effect.kind === "stop-explaining") stop(`blame ${effect.id}`);
    else if (effect.kind === "ask") void ask(effect).then(report, retryLater);
    else if (effect.kind === "ask-later" && forge) pacer.rest(effect.id, forge);
    else if (effect.kind === "set-timer") after(effect.timer, effect.ms, { kind: "rang", timer: effect.timer });
    else if (effect.kind === "clear-timer") stop(effect.timer);
    return undefined;
  }

  const claimant: Claimant = {
    rigId,
    wants: (free) => startable(state, free).length,
    isUrgent: () => needsSlotNow(state),
    take: (count, free) => send({ kind: "granted", slots: count, free }),
  };
  slots.join(claimant);
  return {
    isBusy: () => state.busy !== undefined,
    isResting: () => isResting(state),
    wake: () => report(undefined),
    async close() {
      isClosed = true;
      pacer.close();
      slots.leave(claimant);
      await Promise.all([current, regenerations.close()]);
      for (const name of [...stops.keys()]) stop(name);
    },
  };
}
