import { type Policy, TOOLCHAIN } from "../../checks/policy/types.ts";
import type { Outcome, PlanBuiltIns } from "../../checks/trial-types.ts";
import { type Judgement, judge } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { Verdict } from "./schedule.ts";
import { nextInSequence } from "./sequence.ts";
import type { Slots } from "./slots.ts";

type OnTarget = Extract<Verdict, { kind: "failed" }>["onTarget"];

const usesNetwork = (policy: Policy, check: string): boolean =>
  (check === TOOLCHAIN ? policy.toolchain : policy.checks.find(({ name }) => name === check))?.network !== false;

/** What each check says of one tip of the target. */
export class TargetHealth {
  readonly #findings = new Map<string, { outcome: Outcome; endedAt: number }>();
  readonly #probing = new Set<string>();
  readonly #abort = new AbortController();

  /** Times are places in the sequence. `passedAt` is when this tip passed every check, if the gate saw it do so. */
  constructor(
    readonly target: Target,
    readonly slots: Slots,
    readonly planBuiltIns: PlanBuiltIns,
    readonly passedAt = 0,
  ) {}

  get redChecks(): string[] {
    return [...this.#findings].filter(([, { outcome }]) => outcome.kind === "failed").map(([check]) => check);
  }

  outcomeOf(check: string): Outcome | undefined {
    return this.#findings.get(check)?.outcome;
  }

  /**
   * The host can break at any time, so a pass from before the submission was queued proves nothing, and for a step
   * with the network neither does one from before the failure.
   */
  verdict(check: string, policy: Policy, queuedAt: number, failedAt: number): OnTarget {
    if (this.#probing.has(check)) return "running";
    const { outcome, endedAt } = this.#findings.get(check) ?? { outcome: { kind: "passed" }, endedAt: this.passedAt };
    if (outcome.kind === "failed") return "failed";
    if (outcome.kind !== "passed") return endedAt < failedAt ? "untried" : "faulted";
    return endedAt < (usesNetwork(policy, check) ? failedAt : queuedAt) ? "untried" : "passed";
  }

  /** Runs a check on the tip, in its turn. Returns whether a red check has turned green. */
  async probe(check: string, submissionId: number): Promise<boolean> {
    const { target } = this;
    if (target.policy.kind !== "valid" || this.#probing.has(check)) return false;
    const { policy } = target.policy;
    const { signal } = this.#abort;
    const run = (only: Policy): Promise<Judgement> => {
      const what = { target, commit: target.tip, tree: target.tree, policies: [only], until: check };
      return judge({ ...what, submissionId, purpose: "target", size: 0, signal, planBuiltIns: this.planBuiltIns });
    };
    this.#probing.add(check);
    const finding = await this.slots.run(target.binding.rig.id, signal, async () => {
      const first = await run(policy);
      // An earlier check that is red hides this one, which may well pass.
      const isHidden = first.outcome.kind === "failed" && ![check, TOOLCHAIN].includes(first.outcome.check);
      const own = policy.checks.filter(({ name }) => name === check);
      return isHidden && own.length > 0 ? run({ ...policy, checks: own }) : first;
    });
    this.#probing.delete(check);
    if (!finding || signal.aborted) return false;
    const wasRed = this.redChecks.includes(check);
    this.#findings.set(check, { outcome: finding.outcome, endedAt: nextInSequence() });
    return wasRed && finding.outcome.kind === "passed";
  }

  close(): void {
    this.#abort.abort();
  }
}
