import { policyOf } from "../../checks/policy/policy-of.ts";
import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { ignore } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { bind } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import { isGateWanted, noteAuditKey, targetAuditOf, updateTargetAudit } from "../../store/queue/target-audits.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import { landedAt } from "../candidates/target.ts";
import type { Job } from "../job.ts";
import type { Slots } from "../queue/slots.ts";
import { runAudit } from "./run.ts";
import { isAuditDue } from "./standing.ts";

/** One landing often follows another. */
const QUIET_MS = 2 * SECOND;

const versionOf = ({ head, generation }: Rig): string => `${head} ${generation}`;

/** Runs due audits one at a time while the runner is idle, and drops one as soon as there is other work. */
export class AuditJob implements Job {
  /** Nobody waits for an audit, so it holds up no successor. */
  readonly isBusy = false;
  #doing: Promise<void> | undefined;
  #makeWay: (() => void) | undefined;
  #busyAt = performance.now();
  /** So that a rig which cannot be read is not tried at every tick. */
  readonly #read = new Map<number, string>();

  constructor(
    readonly host: Host,
    readonly planBuiltIns: PlanBuiltIns,
    /** Another job that needs slots. */
    readonly rival: Job,
  ) {}

  isDue(): boolean {
    return this.#doing !== undefined;
  }

  tend(slots: Slots, signal: AbortSignal): void {
    this.#makeWay?.();
    if (this.#doing || !slots.isIdle || this.#hasOtherWork()) this.#busyAt = performance.now();
    if (performance.now() - this.#busyAt < QUIET_MS) return;
    const rigs = allRigs(this.host);
    const unread = rigs.filter((rig) => this.#isUnread(rig));
    const due = rigs.find((rig) => isAuditDue(this.host, rig));
    const work = unread.length > 0 ? this.#readKeys(unread, signal) : due && this.#audit(due, slots, signal);
    this.#doing = work
      ?.catch((error: unknown) => this.host.warn(`Audits cannot use their records: ${explain(error).message}`))
      .finally(() => (this.#doing = undefined));
  }

  async drained(): Promise<void> {
    await this.#doing;
  }

  #hasOtherWork(): boolean {
    return this.rival.isBusy || isGateWanted(this.host);
  }

  #isUnread(rig: Rig): boolean {
    return versionOf(rig) !== (this.#read.get(rig.id) ?? targetAuditOf(this.host, rig.id)?.seen);
  }

  /** Asks no canonical, and after a landing not even git, so a rig without the key costs next to nothing. */
  async #readKeys(rigs: readonly Rig[], signal: AbortSignal): Promise<void> {
    for (const rig of rigs) {
      if (signal.aborted) return;
      this.#read.set(rig.id, versionOf(rig));
      const state =
        landedAt(rig.id, rig.head)?.policy ??
        (await bind(this.host, rig)
          .then(async (binding) => policyOf(binding, (await knownTip(binding, rig.branch)) ?? rig.head))
          .catch(ignore("the rig cannot be read")));
      const everyMs = state?.kind === "valid" ? state.policy.auditMs : undefined;
      if (state) noteAuditKey(this.host, rig.id, versionOf(rig), everyMs ?? null);
    }
  }

  async #audit({ id, name }: Rig, slots: Slots, ending: AbortSignal): Promise<void> {
    const { host } = this;
    const yielded = new AbortController();
    const signal = AbortSignal.any([ending, yielded.signal]);
    this.#makeWay = () => this.#hasOtherWork() && yielded.abort();
    // A runner that is retiring tends no job.
    const timer = setInterval(() => slots.isRetiring() && yielded.abort(), SECOND / 2);
    try {
      await runAudit(host, id, slots, signal, this.planBuiltIns);
    } catch (error) {
      if (signal.aborted) return;
      host.warn(`The audit of ${name} gave no verdict: ${explain(error).message}`);
      updateTargetAudit(host, id, { faultedAt: Date.now() });
    } finally {
      clearInterval(timer);
      this.#makeWay = undefined;
    }
  }
}
