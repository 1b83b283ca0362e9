import type { Host } from "../../host/host.ts";
import { queueRelease } from "../apps/releases.ts";
import { database } from "../database/database.ts";
import { note } from "../database/notes.ts";
import { rigById, updateRig } from "../repositories/rigs.ts";
import { noteLandedTip } from "../repositories/tips.ts";
import { linkRevert, releaseEarlierHeads } from "./controls.ts";
import { tellQueue } from "./messages.ts";
import type { Failure } from "./submissions.ts";
import { countOpen, moveSubmission, type Submission, setRegenerated, submissionById } from "./submissions.ts";

export interface Landing {
  readonly id: number;
  readonly rigId: number;
  readonly target: string;
  /**
   * `pushing` is written before the push. `doubtful`: the push gave no answer and the target has not moved, so it may
   * yet arrive. `rewound`: the target has lost it since. `forgiven`: the user accepted that with `resume`.
   * `differs`: a merge call landed another tree than the tested one, and the user has not run `resume` since.
   */
  readonly state: "pushing" | "doubtful" | "landed" | "rewound" | "forgiven" | "differs";
  readonly base: string;
  readonly commit: string;
  readonly tree: string;
  readonly members: readonly Member[];
  /** Set for a merge call. Until that is settled, `commit` is only what a push would have landed. */
  readonly request: number | null;
  readonly trialId: number | null;
  readonly adoptedPolicy: boolean;
  /** For a rollback, which has no members, the generation whose tree it lands. */
  readonly restores: number | null;
  readonly generation: number | null;
  readonly createdAt: number;
}

export interface Member {
  readonly id: number;
  /** The last of its commits. */
  readonly commit: string;
  /** The other items whose work it holds. */
  readonly includes?: readonly Included[];
  /** The files that rules rebuilt for it. */
  readonly regenerated?: readonly string[];
}

export interface Included {
  readonly workspaceId: number;
  readonly item: string;
  readonly head: string;
}

export const unsettledLandings = (host: Host, rigId: number, target: string): Landing[] =>
  database(host).all<Landing>(
    "SELECT * FROM landings WHERE rigId = ? AND target = ? AND state IN ('pushing', 'doubtful') ORDER BY id",
    rigId,
    target,
  );

export const lastLanding = (host: Host, rigId: number, target: string): Landing | undefined =>
  database(host).get<Landing>(
    `SELECT * FROM landings INDEXED BY landingsByTarget
     WHERE rigId = ? AND target = ? AND state NOT IN ('pushing', 'doubtful') ORDER BY id DESC LIMIT 1`,
    rigId,
    target,
  );

export const setLandingState = (host: Host, id: number, state: Landing["state"]): void =>
  database(host).update<Landing>("landings", id, { state });

export const dropLanding = (host: Host, id: number): void =>
  void database(host).run("DELETE FROM landings WHERE id = ?", id);

/** Those that `resume` would accept as lost, or as different from what was tested. */
export const disputedLandings = (host: Host, rigId: number): Pick<Landing, "target" | "commit" | "state">[] =>
  database(host).all(
    `SELECT target, "commit", state FROM landings WHERE rigId = ? AND state IN ('rewound', 'differs') ORDER BY id`,
    rigId,
  );

export const forgiveRewinds = (host: Host, rigId: number): void =>
  void database(host).run("UPDATE landings SET state = 'forgiven' WHERE rigId = ? AND state = 'rewound'", rigId);

export const acceptDifferences = (host: Host, rigId: number): void =>
  void database(host).run("UPDATE landings SET state = 'landed' WHERE rigId = ? AND state = 'differs'", rigId);

export type Intent = Omit<Landing, "id" | "state" | "restores" | "generation" | "createdAt">;

/** Records the intent to push, unless the rig was paused or a member withdrawn in the meantime. */
export function intendLanding(host: Host, fields: Intent): Landing | undefined {
  return database(host).transaction(() => {
    if (rigById(host, fields.rigId)?.paused !== false) return undefined;
    if (fields.members.some(({ id }) => submissionById(host, id)?.endedAt !== null)) return undefined;
    // A request is merged once, so the new intent also stands for an earlier call that arrives late.
    for (const { id, request } of unsettledLandings(host, fields.rigId, fields.target)) {
      if (request !== null && request === fields.request) dropLanding(host, id);
    }
    return database(host).insert<Landing>("landings", { ...fields, state: "pushing", createdAt: Date.now() });
  });
}

/** An item that lands inside another's submission gets one of its own, so that it is known to have landed. */
function recordIncluded(host: Host, { rigId, target }: Landing, included: Included, within: number): number {
  const { workspaceId, item, head } = included;
  const lineage = { includedIn: within };
  const fields = { rigId, kind: "land" as const, target, item, head, workspaceId, lineage, createdAt: Date.now() };
  return database(host).insert<Submission>("submissions", fields).id;
}

/** Records that the canonical has a landing: its generation, its release, and the end of its members. */
export function settleLanding(host: Host, landing: Landing, difference?: Failure): void {
  database(host).transaction(() => {
    // Two processes may each learn that a rollback has arrived.
    if (database(host).get("SELECT 1 FROM landings WHERE id = ? AND generation IS NOT NULL", landing.id)) return;
    const rig = rigById(host, landing.rigId);
    const generation = rig?.branch === landing.target ? rig.generation + 1 : null;
    if (generation !== null) updateRig(host, landing.rigId, { generation });
    if (generation !== null) noteLandedTip(host, landing.rigId, landing.commit);
    const { commit: tip, tree, members } = landing;
    const state = difference ? "differs" : "landed";
    database(host).update<Landing>("landings", landing.id, { state, generation, commit: tip, tree, members });
    if (generation !== null) queueRelease(host, landing.rigId, { ...landing, generation });
    if (generation !== null) note(host, "generations", landing.rigId);
    // The queue did not make a rollback, so it must ask for the tip again.
    if (landing.restores !== null && countOpen(host, landing.rigId) > 0)
      tellQueue(host, landing.rigId, landing.target, { kind: "look", submissionId: null });
    let landedOn = landing.base;
    for (const { id, commit, includes = [], regenerated = [] } of landing.members) {
      const names = includes.map(({ item }) => item);
      // The canonical is the truth: a push that arrives late overrules whatever was said since.
      database(host).update<Submission>("submissions", id, { endedAt: null, includes: names });
      const move = {
        state: "landed",
        commit,
        landedOn,
        generation,
        trialId: landing.trialId,
        failure: difference,
      } as const;
      for (const each of [...includes.map((one) => recordIncluded(host, landing, one, id)), id]) {
        setRegenerated(host, each, regenerated);
        moveSubmission(host, each, move);
      }
      linkRevert(host, id);
      releaseEarlierHeads(host, id);
      landedOn = commit;
    }
  });
}
