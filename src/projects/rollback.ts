import { landRollback, type Rollback, type RolledBack, rollbackTitle } from "../gate/landing/rollback.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import type { Project } from "../store/apps/projects.ts";
import { countedLandings } from "../store/queue/generations.ts";
import { bindProject } from "./find.ts";

export interface Generation {
  readonly generation: number;
  readonly commit: string;
  /** Empty for generation 0, which no landing recorded and no check saw. */
  readonly tree: string;
  readonly title: string;
  readonly createdAt: number;
}

/** Newest first, down to generation 0. */
export function generationsOf(host: Host, { rigId, seed, createdAt }: Project): Generation[] {
  if (rigId === null || seed === null) return [];
  const landed = countedLandings(host, rigId).map(({ generation, commit, tree, items, restores, createdAt }) => {
    const title = restores === null ? `Land ${items}` : rollbackTitle(restores);
    return { generation, commit, tree, title, createdAt };
  });
  return [...landed, { generation: 0, commit: seed, tree: "", title: "Start the project", createdAt }];
}

/** Returns once the new generation has landed. Its release is then queued. */
export async function rollBack(host: Host, project: Project, rollback: Rollback): Promise<RolledBack> {
  const binding = await bindProject(host, project);
  if (project.seed === null) {
    const hint = `Run \`slipway project provision ${project.slug}\`.`;
    throw refusal("unknown_generation", `${project.slug} has no generation yet.`, hint);
  }
  return landRollback(binding, project.seed, rollback);
}
