// A policy's checks on one tree: one for each match of an `each`.
import { asText } from "../../git/objects/snapshots.ts";
import type { TreeIndex } from "../../git/objects/tree-index.ts";
import { MODE } from "../../git/objects/trees.ts";
import { inQuotes, oneLine } from "../../host/values/text.ts";
import { needsOf } from "../policy/needs.ts";
import { type Pattern, readPattern } from "../policy/patterns.ts";
import { type Check, POLICY_FILE, type Policy } from "../policy/types.ts";

const MOST_MATCHES = 10_000;

export interface Member {
  readonly name: string;
  readonly group: Group;
  /** The folder or file that it is for. */
  readonly each?: string;
  /** Why it fails without a run. */
  readonly flaw?: string;
}

/** The checks of one `[[check]]`. */
export interface Group {
  readonly check: Check;
  readonly members: Member[];
  /** Near or far, each after what it needs. */
  readonly needs: readonly Group[];
  /** Whether another check sees its files. */
  readonly isNeeded: boolean;
}

export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

function matches(index: TreeIndex, { base, glob }: Pattern): string[] {
  const start = asBytes(base);
  if (!glob) return index.entries.has(start) ? [start] : [];
  const below = (folder: string): string[] =>
    index
      .inside(folder)
      .flatMap(({ path, mode }) => [
        ...(glob.matches(asText(path)) ? [path] : []),
        ...(mode === MODE.folder && glob.mayHold(asText(path)) ? below(path) : []),
      ]);
  return below(start);
}

function pathsOf(index: TreeIndex, entries: readonly string[]): string[] {
  const exists = (path: string): boolean => index.entries.has(asBytes(path));
  const found = (entry: string): string[] => matches(index, readPattern(entry, exists));
  const exceptions = entries.filter((entry) => entry.startsWith("!") && !exists(entry));
  const leftOut = new Set(exceptions.flatMap((entry) => found(entry.slice(1))));
  const wanted = entries.filter((entry) => !exceptions.includes(entry)).flatMap(found);
  return [...new Set(wanted)].filter((path) => !leftOut.has(path));
}

function flawOf(each: readonly string[], paths: readonly string[]): string | undefined {
  const start = `Its \`each\` (${each.map(inQuotes).join(", ")})`;
  if (paths.length === 0) return `${start} matches no folder or file, so nothing was checked. Correct ${POLICY_FILE}.`;
  if (paths.length > MOST_MATCHES) return `${start} has ${paths.length} matches, and the limit is ${MOST_MATCHES}.`;
  const odd = paths.find((path) => asBytes(asText(path)) !== path);
  return odd && `${start} matches ${inQuotes(asText(odd))}, whose name is not UTF-8. Rename it.`;
}

function membersOf(index: TreeIndex, group: Group): Member[] {
  const { name, each } = group.check;
  if (!each) return [{ name, group }];
  const paths = pathsOf(index, each);
  const flaw = flawOf(each, paths);
  if (flaw) return [{ name, group, flaw }];
  return paths.map(asText).map((path) => ({ name: `${name}:${oneLine(path)}`, group, each: path }));
}

/** Each group comes after those that it needs. */
export function expand({ checks }: Policy, index: TreeIndex): Group[] {
  const order = needsOf(checks);
  const needed = new Set([...order.values()].flat());
  const groups = new Map<Check, Group>();
  for (const [check, needs] of order) {
    const group: Group = {
      check,
      members: [],
      needs: needs.flatMap((need) => groups.get(need) ?? []),
      isNeeded: needed.has(check),
    };
    group.members.push(...membersOf(index, group));
    groups.set(check, group);
  }
  return [...groups.values()];
}

/** The checks of these names and what they need. With no names, all. */
export function chosenFrom(groups: readonly Group[], only: readonly string[] | undefined): Member[] {
  const all = groups.flatMap(({ members }) => members);
  if (!only) return all;
  const names = new Set(only);
  const needed = new Set(all.flatMap(({ name, group }) => (names.has(name) ? group.needs : [])));
  return all.filter(({ name, group }) => names.has(name) || needed.has(group));
}
