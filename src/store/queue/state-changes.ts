// Each state that a submission has entered lately, in order. The database's triggers write them.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import type { Submission } from "./submissions.ts";

export interface StateChange extends Pick<Submission, "id" | "state"> {
  readonly rig: string;
}

export const lastStateChange = (host: Host): number =>
  database(host).get<{ last: number | null }>("SELECT max(sequence) AS last FROM stateChanges")?.last ?? 0;

export const stateChangesBetween = (host: Host, after: number, upTo: number): StateChange[] =>
  database(host).all<StateChange>(
    `SELECT rigs.name AS rig, s.id, c.state
     FROM stateChanges c JOIN submissions s ON s.id = c.submissionId JOIN rigs ON rigs.id = s.rigId
     WHERE sequence > ? AND sequence <= ? ORDER BY sequence`,
    after,
    upTo,
  );
