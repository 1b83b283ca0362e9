import type { InSlot } from "../../checks/trial-types.ts";
import { type RigUse, shareSlots } from "./fair-share.ts";

/** Something that can use slots: a queue, or a single run that waits its turn. */
export interface Claimant {
  readonly rigId: number;
  /** Completes work that has begun, such as the search for a failure's cause. */
  readonly isFollowUp?: boolean;
  /** Runs on this machine even when its rig's trials go to workers. */
  readonly isLocal?: boolean;
  wants(free: number): number;
  /** Starts up to `count` runs, out of the `free` slots. Each keeps its slot until its promise settles. */
  take(count: number, free: number): Promise<unknown>[];
}

/** The `runs.max` slots of this host, and apart from them the `temporal.slots` of trials that are out with workers. */
export class Slots {
  max = 0;
  maxRemote = 0;
  goesToWorkers: (rigId: number) => boolean = () => false;
  /** In order of turn: a claimant that is served goes to the back. */
  readonly #claimants = new Set<Claimant>();
  readonly #uses = new Map<number, RigUse>();
  readonly #runs = new Set<Promise<unknown>>();
  readonly #remoteRuns = new Set<Promise<unknown>>();
  #served = 0;
  #ended = 0;

  /** While `isRetiring` says so, only follow-ups get a slot. */
  constructor(readonly isRetiring: () => boolean = () => false) {}

  join(claimant: Claimant): void {
    this.#claimants.add(claimant);
  }

  leave(claimant: Claimant): void {
    this.#claimants.delete(claimant);
  }

  /** How many of a rig's trials may run at once. */
  maxFor(rigId: number): number {
    return this.goesToWorkers(rigId) ? this.maxRemote : this.max;
  }

  get isIdle(): boolean {
    return this.#runs.size === 0;
  }

  /** How many runs have ended. */
  get ended(): number {
    return this.#ended;
  }

  async drained(): Promise<void> {
    while (this.#runs.size > 0) await Promise.all(this.#runs);
  }

  dispatch(): void {
    this.#fill(false, this.max - this.#runs.size + this.#remoteRuns.size);
    this.#fill(true, this.maxRemote - this.#remoteRuns.size);
  }

  #fill(isRemote: boolean, free: number): void {
    if (free <= 0 || this.#claimants.size === 0) return;
    const isRetiring = this.isRetiring();
    const claimants = [...this.#claimants].filter(
      ({ isFollowUp, isLocal, rigId }) =>
        (isFollowUp || !isRetiring) && isRemote === (!isLocal && this.goesToWorkers(rigId)),
    );
    const claims = claimants.map((claimant) => ({ rigId: claimant.rigId, wants: claimant.wants(free) }));
    const shares = shareSlots(claims, this.#uses, free);
    for (const [index, claimant] of claimants.entries()) {
      if (!shares[index]) continue;
      this.leave(claimant);
      this.join(claimant);
      for (const run of claimant.take(shares[index], free)) this.#occupy(claimant.rigId, run, isRemote);
    }
  }

  #occupy(rigId: number, run: Promise<unknown>, isRemote: boolean): void {
    const use = (): RigUse => this.#uses.get(rigId) ?? { running: 0, servedAt: 0 };
    const release = (): void => {
      this.#runs.delete(held);
      this.#remoteRuns.delete(held);
      this.#ended++;
      this.#uses.set(rigId, { ...use(), running: use().running - 1 });
      this.dispatch();
    };
    const held = run.then(release, release);
    this.#runs.add(held);
    if (isRemote) this.#remoteRuns.add(held);
    this.#uses.set(rigId, { running: use().running + 1, servedAt: ++this.#served });
  }

  /** For a trial that can use more slots than its own. */
  lentTo(rigId: number): InSlot {
    return (signal, job) => this.run(rigId, signal, job);
  }

  /** Runs one job in its turn. `undefined` when the signal came first. */
  run<T>(rigId: number, signal: AbortSignal, job: () => Promise<T>, { isLocal = false } = {}): Promise<T | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const finish = (result?: Promise<T>): void => {
        this.leave(claimant);
        signal.removeEventListener("abort", giveUp);
        resolve(result);
      };
      const giveUp = (): void => finish();
      const take = (): Promise<T>[] => {
        const result = job();
        finish(result);
        return [result];
      };
      const claimant: Claimant = { rigId, isLocal, isFollowUp: true, wants: () => 1, take };
      signal.addEventListener("abort", giveUp);
      this.join(claimant);
      this.dispatch();
    });
  }
}
