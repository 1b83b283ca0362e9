import { statSync } from "node:fs";
import { join } from "node:path";
import { KEEP_VERDICTS_MS } from "../checks/verdicts/history.ts";
import { listFolder } from "../host/files/files.ts";
import { moveToTrash } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { listProjects } from "../store/apps/projects.ts";
import { projectFolder } from "./find.ts";
import { generationsOf } from "./rollback.ts";

/** A chore of the runner. What a tree that never landed left is of no use once its passes have lapsed. */
export async function pruneEvidence(host: Host): Promise<void> {
  for (const project of listProjects(host)) {
    const folder = join(projectFolder(host, project), "evidence");
    const old = listFolder(folder).filter(
      (tree) => Date.now() - statSync(join(folder, tree)).mtimeMs > KEEP_VERDICTS_MS,
    );
    if (old.length === 0) continue;
    const landed = new Set(generationsOf(host, project).map(({ tree }) => tree));
    for (const tree of old) if (!landed.has(tree)) moveToTrash(host, join(folder, tree));
  }
}
