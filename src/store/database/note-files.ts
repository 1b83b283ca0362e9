// Git cannot say where the rigs are or what an item is called. So each such row is also a small file, a note,
// which only `doctor` reads, when it rebuilds a damaged database.

import { join } from "node:path";
import { listFolder, readText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { fromRow } from "./columns.ts";

/** `generations` has each rig's last counted landing. */
export const NOTE_KINDS = ["rigs", "generations", "projects", "workspaces", "kept"] as const;
export type NoteKind = (typeof NOTE_KINDS)[number];

export const noteFile = (host: Host, kind: NoteKind, id: string | number): string =>
  join(host.paths.notes, kind, `${id}.json`);

export const notedIds = (host: Host, kind: NoteKind): string[] =>
  listFolder(join(host.paths.notes, kind)).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);

export const hasNotes = (host: Host): boolean => notedIds(host, "rigs").length > 0;

/** Throws when the note itself is damaged. */
export function readNote<Row>(host: Host, kind: NoteKind, id: string | number): Row | undefined {
  const row = JSON.parse(readText(noteFile(host, kind, id)) ?? "null");
  return row ? fromRow<Row>(row) : undefined;
}
