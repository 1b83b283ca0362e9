import type { Host } from "../../host/host.ts";
import type { Value } from "../database/columns.ts";
import { database } from "../database/database.ts";
import { note } from "../database/notes.ts";

export interface Project {
  readonly id: string;
  readonly name: string;
  readonly slug: string;
  readonly status: "active" | "archived";
  /** The canonical's address, fixed at creation, so that a later setting moves no project. */
  readonly url: string;
  /** The forge's number for the repository that Slipway created there. */
  readonly forgeId: number | null;
  /** Null until it is provisioned. */
  readonly rigId: number | null;
  /** Generation 0's commit. */
  readonly seed: string | null;
  readonly archivedAt: number | null;
  readonly createdAt: number;
}

export const projectById = (host: Host, id: string): Project | undefined =>
  database(host).get<Project>("SELECT * FROM projects WHERE id = ?", id);

export const projectBySlug = (host: Host, slug: string): Project | undefined =>
  database(host).get<Project>("SELECT * FROM projects WHERE slug = ?", slug);

export const projectOfRig = (host: Host, rigId: number): Project | undefined =>
  database(host).get<Project>("SELECT * FROM projects WHERE rigId = ?", rigId);

/** Oldest first, archived ones too. `after` is the id of the last project of the page before. */
export const listProjects = (host: Host, { after = "", limit = -1 }: { after?: string; limit?: number } = {}) =>
  database(host).all<Project>("SELECT * FROM projects WHERE id > ? ORDER BY id LIMIT ?", after, limit);

export const archivedBefore = (host: Host, time: number): Project[] =>
  database(host).all<Project>("SELECT * FROM projects WHERE archivedAt <= ? ORDER BY archivedAt", time);

export function insertProject(
  host: Host,
  fields: Pick<Project, "id" | "name" | "slug" | "url" | "createdAt">,
): Project {
  const project = database(host).insert<Project>("projects", fields);
  note(host, "projects", project.id);
  return project;
}

/** Gives the project as it is afterwards. */
export function updateProject(host: Host, project: Project, fields: Partial<Omit<Project, "id">>): Project {
  const assignments = Object.keys(fields).map((name) => `"${name}" = ?`);
  const sql = `UPDATE projects SET ${assignments.join()} WHERE id = ? RETURNING *`;
  const updated = database(host).get<Project>(sql, ...(Object.values(fields) as Value[]), project.id);
  note(host, "projects", project.id);
  return updated ?? project;
}

export function deleteProject(host: Host, id: string): void {
  database(host).run("DELETE FROM projects WHERE id = ?", id);
  note(host, "projects", id);
}

/** A new repository at a removed rig's address starts at generation 0. */
export const forgetGenerations = (host: Host, identity: string): void =>
  void database(host).run("DELETE FROM removed_rigs WHERE identity = ?", identity);
