import type { Host } from "../../host/host.ts";
import { clip } from "../../host/values/text.ts";
import { database } from "../database/database.ts";

export const REASON_LENGTH = 2000;

export interface Release {
  readonly id: number;
  readonly projectId: string;
  readonly generation: number;
  readonly commit: string;
  /** For a rollback, the generation whose tree it has. */
  readonly restores: number | null;
  readonly status: "queued" | "building" | "deployed" | "failed" | "superseded";
  /** The bundle's id and folder, once it has been served. A tree with no code has none. */
  readonly bundle: string | null;
  readonly folder: string | null;
  readonly failureReason: string | null;
  readonly createdAt: number;
  readonly endedAt: number | null;
}

export interface ServedRelease {
  readonly generation: number;
  readonly bundle: string;
  readonly folder: string;
}

const releaseById = (host: Host, id: number): Release | undefined =>
  database(host).get<Release>("SELECT * FROM releases WHERE id = ?", id);

/** Newest first. A generation that was deployed again has several. */
export const releasesOf = (host: Host, projectId: string, limit: number): Release[] =>
  database(host).all<Release>(
    "SELECT * FROM releases WHERE projectId = ? ORDER BY generation DESC, id DESC LIMIT ?",
    projectId,
    limit,
  );

export const lastReleaseOf = (host: Host, projectId: string, generation: number): Release | undefined =>
  database(host).get<Release>(
    "SELECT * FROM releases WHERE projectId = ? AND generation = ? ORDER BY id DESC LIMIT 1",
    projectId,
    generation,
  );

/** Where the pointer is. */
export const deployedRelease = (host: Host, projectId: string): Release | undefined =>
  database(host).get<Release>("SELECT * FROM releases WHERE projectId = ? AND status = 'deployed'", projectId);

/** What the router serves, or `undefined` while nothing is built. */
export function servedRelease(host: Host, projectId: string): ServedRelease | undefined {
  const { generation = 0, bundle, folder } = deployedRelease(host, projectId) ?? {};
  return bundle && folder ? { generation, bundle, folder } : undefined;
}

/** The ids of the bundles that were served last, starting with the one that is. */
export const lastServedBundles = (host: Host, projectId: string, limit: number): string[] =>
  database(host)
    .all<{ bundle: string }>(
      "SELECT bundle FROM releases WHERE projectId = ? AND bundle IS NOT NULL GROUP BY bundle ORDER BY max(id) DESC LIMIT ?",
      projectId,
      limit,
    )
    .map(({ bundle }) => bundle);

/** Oldest first. Those of an archived project wait for its restoring. */
export const dueReleases = (host: Host): Release[] =>
  database(host).all<Release>(
    `SELECT releases.* FROM releases INDEXED BY dueReleases JOIN projects ON projects.id = projectId
     WHERE endedAt IS NULL AND projects.status = 'active' ORDER BY releases.id`,
  );

/** Whether a rig has a release due, or a rollback that may yet bring one. */
export const owesRelease = (host: Host, rigId: number): boolean =>
  database(host).get(
    `SELECT 1 FROM projects WHERE rigId = ? AND status = 'active' AND (
       EXISTS (SELECT 1 FROM releases WHERE projectId = projects.id AND endedAt IS NULL)
       OR EXISTS (SELECT 1 FROM landings WHERE rigId = projects.rigId AND state = 'pushing' AND restores IS NOT NULL))`,
    rigId,
  ) !== undefined;

/** Queues a release of a rig's generation, if that rig is a project. */
export const queueRelease = (
  host: Host,
  rigId: number,
  { generation, commit, restores }: Pick<Release, "generation" | "commit" | "restores">,
): Release | undefined =>
  database(host).get<Release>(
    `INSERT INTO releases (projectId, generation, "commit", restores, createdAt)
     SELECT id, ?, ?, ?, ? FROM projects WHERE rigId = ? RETURNING *`,
    generation,
    commit,
    restores,
    Date.now(),
    rigId,
  );

/** Starts on a project's newest due release, which overtakes the others. */
export function beginRelease(host: Host, projectId: string): Release | undefined {
  return database(host).transaction(() => {
    const sql = "SELECT * FROM releases WHERE projectId = ? AND endedAt IS NULL ORDER BY generation DESC, id DESC";
    const [newest, ...overtaken] = database(host).all<Release>(sql, projectId);
    for (const { id } of overtaken) endRelease(host, id, { status: "superseded" });
    if (newest) database(host).update<Release>("releases", newest.id, { status: "building" });
    return newest;
  });
}

export const requeueRelease = (host: Host, id: number): void =>
  void database(host).run("UPDATE releases SET status = 'queued' WHERE id = ? AND status = 'building'", id);

const endRelease = (host: Host, id: number, fields: Partial<Release>): void =>
  database(host).update<Release>("releases", id, { ...fields, endedAt: Date.now() });

export const failRelease = (host: Host, id: number, reason: string): void =>
  endRelease(host, id, { status: "failed", failureReason: clip(reason, REASON_LENGTH) });

/** Compares and swaps in one transaction: only a release that is being built moves the pointer, and never backwards. */
export function movePointer(host: Host, id: number, to: Pick<Release, "bundle" | "folder">): void {
  database(host).transaction(() => {
    const release = releaseById(host, id);
    if (release?.status !== "building") return;
    const before = deployedRelease(host, release.projectId);
    if (before && before.generation > release.generation) return endRelease(host, id, { status: "superseded" });
    if (before) database(host).update<Release>("releases", before.id, { status: "superseded" });
    endRelease(host, id, { status: "deployed", ...to });
  });
}
