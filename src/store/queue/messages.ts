// What commands ask of the runner. A message stays until a runner has taken it.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

/** `look`: ask the canonical and the forge again. `resume`: also forget why anything is held. */
export interface QueueMessage {
  readonly kind: "look" | "resume";
  /** `null` for all of the queue's. */
  readonly submissionId: number | null;
}

export const tellQueue = (host: Host, rigId: number, target: string, message: QueueMessage): void =>
  void database(host).insert("messages", { rigId, target, ...message });

export const takeQueueMessages = (host: Host, rigId: number, target: string): QueueMessage[] =>
  database(host).all("DELETE FROM messages WHERE rigId = ? AND target = ? RETURNING kind, submissionId", rigId, target);

export const askForChores = (host: Host): void => void database(host).insert("messages", { kind: "chores" });

/** The newest request for chores, if one is open. */
export const choresAskedFor = (host: Host): number | undefined =>
  database(host).get<{ id: number }>("SELECT id FROM messages WHERE kind = 'chores' ORDER BY id DESC LIMIT 1")?.id;

/** Chores may be cut off, so their requests go only once they are done. */
export const dropChoreRequests = (host: Host, upTo: number): void =>
  void database(host).run("DELETE FROM messages WHERE kind = 'chores' AND id <= ?", upTo);
