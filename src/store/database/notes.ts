import { rmSync } from "node:fs";
import { explain } from "../../host/errors.ts";
import { writeAtomically } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { toRow } from "./columns.ts";
import { database } from "./database.ts";
import { NOTE_KINDS, type NoteKind, notedIds, noteFile } from "./note-files.ts";

const LAST_GENERATION = `SELECT generation, "commit" FROM landings INDEXED BY landingsByTarget
  WHERE rigId = ?1 AND target = (SELECT branch FROM rigs WHERE id = ?1) AND generation IS NOT NULL ORDER BY id DESC LIMIT 1`;

/** Makes a row's note match the row, once the change is committed. A note that lags costs only a rebuild's detail. */
export function note(host: Host, kind: NoteKind, id: string | number): void {
  const [store, file] = [database(host), noteFile(host, kind, id)];
  store.afterCommit(() => {
    try {
      const row = store.get<object>(
        kind === "generations" ? LAST_GENERATION : `SELECT * FROM ${kind} WHERE id = ?`,
        id,
      );
      if (row) writeAtomically(file, `${JSON.stringify(toRow(row))}\n`);
      else rmSync(file, { force: true });
    } catch (error) {
      host.warn(`${file} is out of date until you run \`slipway doctor\`: ${explain(error).message}`);
    }
  });
}

export function refreshNotes(host: Host): void {
  for (const kind of NOTE_KINDS) {
    const rows = database(host).all<{ id: string | number }>(
      `SELECT id FROM ${kind === "generations" ? "rigs" : kind}`,
    );
    for (const id of new Set([...notedIds(host, kind), ...rows.map((row) => String(row.id))])) note(host, kind, id);
  }
}
