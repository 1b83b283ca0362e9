// Asks the target about one check that a submission has failed, with as few runs as will answer that.
import { isGraph } from "../../checks/policy/needs.ts";
import { CHECKOUT, type Policy, TOOLCHAIN } from "../../checks/policy/types.ts";
import { MINUTE } from "../../host/values/duration.ts";
import { probesSince } from "../../store/queue/trials.ts";
import { type Case, hasPassed, type Judgement, judge, prove } from "../candidates/judge.ts";
import { noteProbe } from "../red-target.ts";
import type { Slots } from "./slots.ts";
import { usesNetwork } from "./verdicts.ts";

/** A host that breaks within this time of a probe may have a submission blamed for it. */
const SHARED_MS = 10 * MINUTE;

export interface Question extends Pick<Case, "target" | "submissionId" | "signal" | "planBuiltIns"> {
  readonly policy: Policy;
  readonly check: string;
}

/** The latest probe that ran this check on this commit, if it is recent and passed. */
function recentPass({ target: { binding, tip }, policy, check }: Question): Judgement | undefined {
  if (usesNetwork(policy, check)) return undefined;
  const trial = probesSince(binding.host, binding.rig.id, tip, Date.now() - SHARED_MS).findLast(({ runs }) =>
    runs.some(({ step, verdict }) => step === check && (verdict === "passed" || verdict === "failed")),
  );
  return trial?.outcome === "passed" ? { outcome: { kind: "passed" }, policy, trial } : undefined;
}

/**
 * In a row, what those above a check leave may make it pass or fail. So a failure counts only with them, and a pass
 * without them only on a tip that has passed the whole row before.
 */
async function run(what: Case, policy: Policy, check: string): Promise<Judgement> {
  const index = policy.checks.findIndex(({ name }) => name === check);
  if (index < 1 || isGraph(policy)) return judge(what);
  const runAlone = () => judge({ ...what, policies: [{ ...policy, checks: policy.checks.slice(index, index + 1) }] });
  const alone = (await hasPassed(what)) ? await runAlone() : undefined;
  if (alone && (alone.outcome.kind !== "failed" || alone.outcome.check !== check)) return alone;
  const inRow = await judge(what);
  // An earlier check that is red hides this one.
  const isHidden = inRow.outcome.kind === "failed" && ![check, TOOLCHAIN].includes(inRow.outcome.check);
  return isHidden ? (alone ?? runAlone()) : inRow;
}

/** `undefined` when the signal came first. */
export async function probeTarget(question: Question, slots: Slots): Promise<Judgement | undefined> {
  const { policy, check, ...rest } = question;
  const { binding, tip: commit, tree } = rest.target;
  const only = [check === CHECKOUT ? TOOLCHAIN : check];
  const inSlot = slots.lentTo(binding.rig.id);
  const what: Case = { ...rest, commit, tree, policies: [policy], only, inSlot, purpose: "target", size: 0 };
  const known = recentPass(question) ?? (only.includes(TOOLCHAIN) ? undefined : await prove(what));
  const judgement =
    known ??
    (await slots.runYielding(binding.rig.id, rest.signal, (signal) => run({ ...what, signal }, policy, check)));
  if (judgement) noteProbe(rest.target, check, judgement.outcome);
  return judgement;
}
