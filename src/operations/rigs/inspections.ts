// What only git can say of a rig: asked on demand, a few rigs at a time, and remembered briefly.
import { setTimeout as sleep } from "node:timers/promises";
import type { ErrorCode } from "../../host/error-codes.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { isRecent, SECOND } from "../../host/values/duration.ts";
import { bind } from "../../rigs/binding.ts";
import { type Problem as RigProblem, verifyRig } from "../../rigs/verify.ts";
import { lastSubmissionOf } from "../../store/queue/submissions.ts";
import { type Rig, rigById } from "../../store/repositories/rigs.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { type ListedWorkspace, listWorkspaces } from "../../workspaces/list.ts";

/** An inspection that fails reports its error as a problem. */
type Problem = Pick<RigProblem, "message" | "repair"> & { readonly code: RigProblem["code"] | ErrorCode };

interface Findings {
  readonly problems: readonly Problem[];
  readonly workspaces: readonly ListedWorkspace[];
}

interface Inspection extends Findings {
  readonly at: number;
  /** What the store said of the rig when it began. */
  readonly basis: string;
  readonly tookMs: number;
}

const AT_ONCE = 3;
const FRESH_MS = 2 * SECOND;
/** The more rigs are asked about together, the longer an inspection stands, so git never runs all the time. */
const FRESH_PER_RIG_MS = SECOND / 2;
/** A rig that hangs gives up its turn after this long. */
const TURN_MS = 5 * SECOND;
/** With `rests`, one that took longer than this stands `REST` times as long, whatever has changed. */
const SLOW_MS = 2 * SECOND;
const REST = 5;
const NOTHING: Findings = { problems: [], workspaces: [] };

export const atMost = (ms: number, work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

/** `health` looks only for the rig's own problems. */
type Depth = "health" | "workspaces";

const basisOf = (host: Host, rig: Rig, depth: Depth): string =>
  JSON.stringify([rig.head, depth === "workspaces" && workspacesOf(host, rig.id)]);

async function inspect(host: Host, rig: Rig, depth: Depth): Promise<Findings> {
  const problems: Problem[] = [];
  try {
    problems.push(...(await verifyRig(host, rig)).map(({ code, message, repair }) => ({ code, message, repair })));
    const hasWorkspaces = depth === "workspaces" && workspacesOf(host, rig.id).length > 0;
    return { problems, workspaces: hasWorkspaces ? await listWorkspaces(await bind(host, rig)) : [] };
  } catch (error) {
    const { code, message, hint } = explain(error);
    return { problems: problems.length > 0 ? problems : [{ code, message, repair: hint }], workspaces: [] };
  }
}

export class Inspections {
  readonly #known = new Map<number, Inspection>();
  readonly #running = new Map<number, Promise<void>>();
  readonly #waiting = new Set<number>();
  readonly #turns = new Set<Promise<void>>();

  /** `onNews` is told of a rig whose findings changed, since an answer may have gone out without them. */
  constructor(
    readonly host: Host,
    readonly depth: Depth,
    readonly onNews: (rig: Rig) => void,
    readonly options: { readonly rests?: boolean } = {},
  ) {}

  /** Inspects those that are due, and waits for that no longer than `patienceMs`. A rig alone skips the line. */
  async refresh(rigs: readonly Rig[], patienceMs: number): Promise<void> {
    const freshMs = Math.max(FRESH_MS, rigs.length * FRESH_PER_RIG_MS);
    const due = rigs.filter((rig) => {
      const known = this.#known.get(rig.id);
      if (!known || this.#isResting(known)) return !known;
      return !isRecent(known.at, freshMs) || known.basis !== basisOf(this.host, rig, this.depth);
    });
    if (due.length === 0) return;
    if (rigs.length === 1) return void (await atMost(patienceMs, Promise.all(due.map(({ id }) => this.#run(id)))));
    for (const { id } of due) if (!this.#running.has(id)) this.#waiting.add(id);
    while (this.#turns.size < AT_ONCE) {
      const turn: Promise<void> = this.#takeTurns().finally(() => this.#turns.delete(turn));
      this.#turns.add(turn);
    }
    await atMost(patienceMs, Promise.all([...this.#turns, ...due.map(({ id }) => this.#running.get(id))]));
  }

  problemsOf(rig: Rig): Pick<Findings, "problems"> & { inspectedAt: string | null } {
    const known = this.#known.get(rig.id);
    return { problems: known?.problems ?? [], inspectedAt: known ? new Date(known.at).toISOString() : null };
  }

  /** The store says which workspaces there are; one that git has not seen yet shows as level and clean. */
  of(rig: Rig): Findings & { inspectedAt: string | null } {
    const seen = new Map(this.#known.get(rig.id)?.workspaces.map((workspace) => [workspace.item, workspace]));
    const unseen = { head: null, dirty: false, parent: null, ahead: 0, behind: 0, conflicts: [], problem: null };
    const workspaces = workspacesOf(this.host, rig.id).map(({ id, item, path, branch, target, port, agent }) => {
      const listed = seen.get(item) ?? { item, path, branch, target, port, agent, ...unseen, overlaps: [] };
      return { ...listed, submission: lastSubmissionOf(this.host, id) };
    });
    return { ...this.problemsOf(rig), workspaces };
  }

  mayBeStale(rig: Rig): boolean {
    const known = this.#known.get(rig.id);
    return known !== undefined && this.#earnsRest(known);
  }

  close(): void {
    this.#waiting.clear();
  }

  #earnsRest({ tookMs }: Inspection): boolean {
    return this.options.rests === true && tookMs > SLOW_MS;
  }

  #isResting(inspection: Inspection): boolean {
    return this.#earnsRest(inspection) && isRecent(inspection.at, REST * inspection.tookMs);
  }

  async #takeTurns(): Promise<void> {
    for (const id of this.#waiting) await atMost(TURN_MS, this.#run(id));
  }

  #run(id: number): Promise<void> {
    this.#waiting.delete(id);
    const running =
      this.#running.get(id) ??
      this.#record(id)
        .catch((error: unknown) => this.host.warn(explain(error).message))
        .finally(() => this.#running.delete(id));
    this.#running.set(id, running);
    return running;
  }

  async #record(id: number): Promise<void> {
    const rig = rigById(this.host, id);
    if (!rig) return;
    const [basis, startedAt] = [basisOf(this.host, rig, this.depth), performance.now()];
    const findings = await inspect(this.host, rig, this.depth);
    const { problems, workspaces } = this.#known.get(id) ?? NOTHING;
    const inspection = { ...findings, basis, at: Date.now(), tookMs: performance.now() - startedAt };
    this.#known.set(id, inspection);
    if (JSON.stringify({ problems, workspaces }) !== JSON.stringify(findings)) this.onNews(rig);
    // Whoever asked meanwhile joined an inspection that was already out of date.
    const now = rigById(this.host, id);
    if (now && !this.#isResting(inspection) && basisOf(this.host, now, this.depth) !== basis) await this.#record(id);
  }
}
