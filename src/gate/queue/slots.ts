import type { InSlot } from "../../checks/trial-types.ts";
import { type RigUse, shareSlots } from "./fair-share.ts";

/** After so many urgent runs in a row, the others get their turn. */
const MOST_URGENT = 10;

/** It keeps its slot until `done` settles. */
export interface Run {
  readonly done: Promise<unknown>;
  /** It has been told to stop, so its slot is about to be free. */
  isEnding?(): boolean;
  /** Stops it, to be run again later. Returns false if it must go on. */
  displace?(): boolean;
}

type Terms = Pick<Claimant, "isLocal"> & Omit<Run, "done">;

interface Tenant {
  readonly run: Run;
  readonly isRemote: boolean;
  /** Whether it has had a turn like any other: it took no slot by urgency, and has lost none to it. */
  isOrdinary: boolean;
}

/** Something that can use slots: a queue, or a single run that waits its turn. */
export interface Claimant {
  readonly rigId: number;
  /** Completes work that has begun, such as the search for a failure's cause. */
  readonly isFollowUp?: boolean;
  /** Runs on this machine even when its rig's trials go to workers. */
  readonly isLocal?: boolean;
  wants(free: number): number;
  /** It gets the next slot, and another run is stopped if none is free. */
  isUrgent?(): boolean;
  /** Starts up to `count` runs, out of the `free` slots. */
  take(count: number, free: number): Run[];
}

/** The `runs.max` slots of this host, and apart from them the `temporal.slots` of trials that are out with workers. */
export class Slots {
  max = 0;
  maxRemote = 0;
  goesToWorkers: (rigId: number) => boolean = () => false;
  /** In order of turn: a claimant that is served goes to the back. */
  readonly #claimants = new Set<Claimant>();
  readonly #uses = new Map<number, RigUse>();
  /** The oldest first. */
  readonly #runs = new Map<Promise<void>, Tenant>();
  #remoteRuns = 0;
  #urgentInARow = 0;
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
    while (this.#runs.size > 0) await Promise.all(this.#runs.keys());
  }

  dispatch(): void {
    for (const isRemote of this.#claimants.size > 0 ? [false, true] : []) {
      this.#serveUrgent(isRemote);
      this.#share(isRemote);
    }
  }

  #free(isRemote: boolean): number {
    return isRemote ? this.maxRemote - this.#remoteRuns : this.max - this.#runs.size + this.#remoteRuns;
  }

  #eligible(isRemote: boolean): Claimant[] {
    const isRetiring = this.isRetiring();
    return [...this.#claimants].filter(
      ({ isFollowUp, isLocal, rigId }) =>
        (isFollowUp || !isRetiring) && isRemote === (!isLocal && this.goesToWorkers(rigId)),
    );
  }

  #serveUrgent(isRemote: boolean): void {
    let lacking = 0;
    for (const claimant of this.#eligible(isRemote)) {
      if (this.#urgentInARow >= MOST_URGENT || !claimant.isUrgent?.()) continue;
      if (this.#free(isRemote) <= 0) lacking++;
      else {
        this.#urgentInARow++;
        this.#grant(claimant, 1, 1, { isRemote, isOrdinary: false });
      }
    }
    if (lacking > 0) this.#makeRoom(isRemote, lacking);
  }

  /** The newest runs have the least to lose. */
  #makeRoom(isRemote: boolean, count: number): void {
    const tenants = [...this.#runs.values()].filter((tenant) => tenant.isRemote === isRemote);
    const staying = tenants.filter(({ run }) => !run.isEnding?.());
    let lacking = count - (tenants.length - staying.length);
    for (const tenant of staying.reverse()) {
      if (lacking <= 0 || !tenant.run.displace?.()) continue;
      tenant.isOrdinary = false;
      lacking--;
    }
  }

  #share(isRemote: boolean): void {
    const free = this.#free(isRemote);
    if (free <= 0) return;
    const claimants = this.#eligible(isRemote);
    const claims = claimants.map((claimant) => ({ rigId: claimant.rigId, wants: claimant.wants(free) }));
    const shares = shareSlots(claims, this.#uses, free);
    for (const [index, claimant] of claimants.entries())
      if (shares[index]) this.#grant(claimant, shares[index], free, { isRemote, isOrdinary: true });
  }

  #grant(claimant: Claimant, count: number, free: number, terms: Omit<Tenant, "run">): void {
    this.leave(claimant);
    this.join(claimant);
    for (const run of claimant.take(count, free)) this.#occupy(claimant.rigId, { run, ...terms });
  }

  #occupy(rigId: number, tenant: Tenant): void {
    const use = (): RigUse => this.#uses.get(rigId) ?? { running: 0, servedAt: 0 };
    const release = (): void => {
      this.#runs.delete(held);
      if (tenant.isRemote) this.#remoteRuns--;
      if (tenant.isOrdinary) this.#urgentInARow = 0;
      this.#ended++;
      this.#uses.set(rigId, { ...use(), running: use().running - 1 });
      this.dispatch();
    };
    const held = tenant.run.done.then(release, release);
    this.#runs.set(held, tenant);
    if (tenant.isRemote) this.#remoteRuns++;
    this.#uses.set(rigId, { running: use().running + 1, servedAt: ++this.#served });
  }

  /** For a trial that can use more slots than its own. */
  lentTo(rigId: number): InSlot {
    return (signal, job) => this.run(rigId, signal, job);
  }

  /** Runs one job in its turn. `undefined` when the signal came first. */
  run<T>(rigId: number, signal: AbortSignal, job: () => Promise<T>, terms: Terms = {}): Promise<T | undefined> {
    const { isLocal, ...stopping } = terms;
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const finish = (result?: Promise<T>): void => {
        this.leave(claimant);
        signal.removeEventListener("abort", giveUp);
        resolve(result);
      };
      const giveUp = (): void => finish();
      const take = (): Run[] => {
        const result = job();
        finish(result);
        return [{ done: result, ...stopping }];
      };
      const claimant: Claimant = { rigId, isLocal, isFollowUp: true, wants: () => 1, take };
      signal.addEventListener("abort", giveUp);
      this.join(claimant);
      this.dispatch();
    });
  }

  /** As `run`, for a job that gives way to urgent work, and then starts again. */
  async runYielding<T>(
    rigId: number,
    signal: AbortSignal,
    job: (signal: AbortSignal) => Promise<T>,
    { isLocal = false } = {},
  ): Promise<T | undefined> {
    for (;;) {
      const displaced = new AbortController();
      const either = AbortSignal.any([signal, displaced.signal]);
      const displace = (): boolean => {
        displaced.abort();
        return true;
      };
      const terms = { isLocal, displace, isEnding: () => either.aborted };
      const result = await this.run(rigId, signal, () => job(either), terms);
      if (!displaced.signal.aborted) return result;
    }
  }
}
