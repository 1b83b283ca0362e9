// The notes say which rigs, projects and workspaces there were. Git says what has landed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { explain, fault } from "../host/errors.ts";
import { listFolder } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { MINUTE } from "../host/values/duration.ts";
import { plural } from "../host/values/text.ts";
import { bind } from "../rigs/binding.ts";
import { summonRunner } from "../runner-client/summon.ts";
import { listProjects } from "../store/apps/projects.ts";
import { dueReleases } from "../store/apps/releases.ts";
import type { Value } from "../store/database/columns.ts";
import { database } from "../store/database/database.ts";
import { buildDatabase, databaseDamage, setDatabaseAside, skipIds } from "../store/database/health.ts";
import { hasNotes, type NoteKind, notedIds, readNote } from "../store/database/note-files.ts";
import { acquireLock, withLock } from "../store/processes/locks.ts";
import { RUNNER_LOCK } from "../store/processes/runner.ts";
import { trialLogs } from "../store/queue/trials.ts";
import type { Kept } from "../store/repositories/kept.ts";
import { allRigs, updateRig } from "../store/repositories/rigs.ts";
import { allWorkspaces, updateWorkspace } from "../store/repositories/workspaces.ts";
import type { Result } from "./finding.ts";
import { type Anchor, rebuildHistory } from "./rebuild-history.ts";

const LOST =
  "Queues, verdicts, changes and the audit log are not in git. Run `slipway land` again for work that was queued, and restart `serve`.";

/** A note that is unreadable, or that contradicts an earlier one, is reported and stops nothing. */
function copyNotes<Row>(
  host: Host,
  draft: Host,
  kind: NoteKind,
  problems: string[],
  adjust = (row: Row): Row | undefined => row,
): void {
  for (const id of notedIds(host, kind)) {
    try {
      const noted = readNote<Row>(host, kind, id);
      const row = noted && adjust(noted);
      if (row) database(draft).insert(kind, row as Record<string, Value>);
    } catch (error) {
      problems.push(`Left out ${kind}/${id}.json of ${host.paths.notes}: ${explain(error).message}`);
    }
  }
  if (kind !== "projects") skipIds(draft, kind, notedIds(host, kind));
}

async function fill(host: Host, draft: Host, problems: string[]): Promise<void> {
  for (const kind of ["rigs", "projects", "workspaces"] as const) copyNotes(host, draft, kind, problems);
  const unsettled = allWorkspaces(draft).filter(({ state }) => state === "removing" || state === "restoring");
  const formerIds: number[] = [];
  // A kill can come between the notes of a workspace and of what is kept of it.
  // Its folder decides, as in `recoverWorkspace`.
  copyNotes<Kept>(host, draft, "kept", problems, (kept) => {
    formerIds.push(kept.workspaceId);
    if (kept.state !== "moving" || unsettled.some(({ id }) => id === kept.workspaceId)) return kept;
    return existsSync(kept.files) ? { ...kept, state: "whole" } : undefined;
  });
  for (const workspace of unsettled)
    if (!formerIds.includes(workspace.id)) updateWorkspace(draft, workspace, { state: "ready" });
  for (const rig of allRigs(draft)) {
    try {
      const anchor = readNote<Anchor>(host, "generations", rig.id) ?? { generation: rig.generation, commit: rig.head };
      updateRig(draft, rig.id, { generation: anchor.generation, nextHead: null });
      await rebuildHistory(await bind(draft, rig), anchor);
    } catch (error) {
      problems.push(`The history of the rig ${rig.name} is not rebuilt: ${explain(error).message}`);
    }
  }
  const { caches, places, state } = host.paths;
  skipIds(draft, "workspaces", formerIds);
  skipIds(draft, "rigs", [caches, places].flatMap(listFolder));
  skipIds(draft, "trials", listFolder(trialLogs(host)));
  skipIds(draft, "changes", listFolder(join(state, "changes")));
}

async function rebuild(host: Host): Promise<{ summary: string; problems: string[] }> {
  const problems: string[] = [];
  // A runner leaves once its database is gone.
  const lock = await acquireLock(host, RUNNER_LOCK, MINUTE);
  if (!lock) throw fault("runner_busy", "The runner is still busy after a minute.", "Run `slipway doctor` again.");
  try {
    await buildDatabase(host, (draft) => fill(host, draft, problems));
  } finally {
    lock.release();
  }
  if (dueReleases(host).length > 0) summonRunner(host);
  const [rigs, workspaces, projects] = [allRigs(host), allWorkspaces(host), listProjects(host)];
  const counts = `${plural(rigs.length, "rig")}, ${plural(workspaces.length, "workspace")} and ${plural(projects.length, "project")}`;
  return { summary: `It is rebuilt, with ${counts}.`, problems };
}

/** Says what was done, or nothing when the database is sound. Safe to cut off and repeat. */
export const rebuildIfDamaged = (host: Host): Promise<Result | undefined> =>
  withLock(host, "rebuild", async () => {
    const damage = databaseDamage(host);
    if (!damage) return undefined;
    const aside = setDatabaseAside(host);
    const { summary, problems } = hasNotes(host)
      ? await rebuild(host)
      : { summary: "No rig is known, so there is nothing to rebuild.", problems: [] };
    const lines = [damage, ...(aside ? [`What was left of it is kept in ${aside}.`] : []), summary, ...problems];
    return { ok: problems.length === 0, message: lines.join("\n"), hint: LOST };
  });
