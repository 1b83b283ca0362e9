import type { Git } from "../git.ts";
import { presentObject } from "./read.ts";
import { entriesOf, type TreeEntry, USUAL_MODE } from "./trees.ts";

export interface Change {
  readonly path: string;
  /** Before and after, with zeros for a side that lacks the path. */
  readonly modes: readonly string[];
  /** `undefined` for a new path. */
  readonly oldId: string | undefined;
}

const [FOLDER, NONE] = ["40000", "000000"];

/** Past this many bytes of trees, or this many trees, a git of its own is faster. */
const BUDGET = { bytes: 64 * 1024, trees: 16 };

/** The difference by a git that is already running. `undefined` when it is large, or anything in it is odd. */
async function smallDifference(git: Git, from: string, to: string): Promise<Change[] | undefined> {
  const left = { ...BUDGET };

  /** By name, where a folder's ends in a slash: git sorts them so, and a file in a folder's place is another entry. */
  async function read(treeish: string | undefined): Promise<Map<string, TreeEntry> | undefined> {
    if (treeish === undefined) return new Map();
    const tree = left.trees-- > 0 && (await presentObject(git, `${treeish}^{tree}`, "contents"));
    if (!tree || tree.size > left.bytes) return undefined;
    left.bytes -= tree.size;
    const entries = entriesOf(tree);
    if (entries.some(({ mode, path }) => !USUAL_MODE.test(mode) || /[/\uFFFD]/.test(path))) return undefined;
    const named = new Map(entries.map((entry) => [entry.mode === FOLDER ? `${entry.path}/` : entry.path, entry]));
    return named.size === entries.length ? named : undefined;
  }

  async function compare(folder: string, one?: string, other?: string): Promise<Change[] | undefined> {
    const [before, after] = await Promise.all([read(one), read(other)]);
    if (!before || !after) return undefined;
    const differs = (name: string): boolean =>
      before.get(name)?.id !== after.get(name)?.id || before.get(name)?.mode !== after.get(name)?.mode;
    const names = [...new Set([...before.keys(), ...after.keys()])].filter(differs);
    const changes: Change[] = [];
    for (const name of names.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
      const [old, now, path] = [before.get(name), after.get(name), folder + name];
      const found = name.endsWith("/")
        ? await compare(path, old?.id, now?.id)
        : [{ path, modes: [old?.mode ?? NONE, now?.mode ?? NONE], oldId: old?.id }];
      if (!found) return undefined;
      changes.push(...found);
    }
    return changes;
  }

  return compare("", from, to);
}

/** The files that differ between two commits or trees. */
export async function changesBetween(git: Git, from: string, to: string): Promise<readonly Change[]> {
  const small = await smallDifference(git, from, to);
  if (small) return small;
  const records = await git.records(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  return Array.from({ length: records.length / 2 }, (_, index): Change => {
    const [before = "", after = "", oldId, , status] = records[2 * index]?.slice(1).split(" ") ?? [];
    return { path: records[2 * index + 1] ?? "", modes: [before, after], oldId: status === "A" ? undefined : oldId };
  });
}
