import type { Git } from "../git.ts";
import { isObjectId } from "./read.ts";

export interface Change {
  readonly path: string;
  /** Before and after, with zeros for a side that lacks the path. */
  readonly modes: readonly string[];
  /** `undefined` for a new path. */
  readonly oldId: string | undefined;
}

/** A landing asks several times what one commit changed, and two ids always differ in the same way. */
const recent = new Map<string, readonly Change[]>();
const REMEMBERED = { answers: 16, paths: 1000 };

/** The files that differ between two commits or trees. */
export async function changesBetween(git: Git, from: string, to: string): Promise<readonly Change[]> {
  const key = JSON.stringify([git.location, from, to]);
  const known = recent.get(key);
  if (known) return known;
  const records = await git.records(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  const changes = Array.from({ length: records.length / 2 }, (_, index): Change => {
    const [before = "", after = "", oldId, , status] = records[2 * index]?.slice(1).split(" ") ?? [];
    return { path: records[2 * index + 1] ?? "", modes: [before, after], oldId: status === "A" ? undefined : oldId };
  });
  if (recent.size >= REMEMBERED.answers) recent.clear();
  if ([from, to].every(isObjectId) && changes.length <= REMEMBERED.paths) recent.set(key, changes);
  return changes;
}
