// What `git merge-tree -z --messages` says of a merge.
import { splitRecords } from "../git.ts";

export interface Draft {
  readonly tree: string;
  readonly isClean: boolean;
  /** As `git ls-files --stage` prints them. */
  readonly stages: readonly string[];
  readonly notes: readonly { readonly type: string; readonly paths: readonly string[] }[];
}

interface Version {
  readonly mode: string;
  readonly id: string;
}

/** A plain file whose content is in conflict, and nothing else about it. It has no base if both sides added it. */
export interface Dispute {
  readonly base: Version | undefined;
  readonly ours: Version;
  readonly theirs: Version;
  /** What the merged file has. */
  readonly mode: string;
  /** Git did not try to merge its lines, for what it holds or for its attributes. */
  readonly isBinary: boolean;
}

const [CONTENTS, BINARY] = ["CONFLICT (contents)", "CONFLICT (binary)"];

export const pathOfStage = (stage: string): string => stage.slice(stage.indexOf("\t") + 1);

/** `undefined` when no tree was printed: exit status 1 alone is also how git reports a bad ref. */
export function parseDraft(status: number | null, output: string): Draft | undefined {
  const [tree = "", ...rest] = splitRecords(output);
  if (!/^[0-9a-f]{40,64}$/.test(tree) || (status !== 0 && status !== 1)) return undefined;
  const end = rest.includes("") ? rest.indexOf("") : rest.length;
  const notes: Draft["notes"][number][] = [];
  // Each note is a count, that many paths, a type and a message.
  for (let at = end + 1; /^\d+$/.test(rest[at] ?? ""); at += Number(rest[at]) + 3) {
    const typeAt = at + 1 + Number(rest[at]);
    notes.push({ type: rest[typeAt] ?? "", paths: rest.slice(at + 1, typeAt) });
  }
  return { tree, isClean: status === 0, stages: rest.slice(0, end), notes };
}

/** The files whose content both sides changed, in different ways. */
export const changedByBoth = ({ notes }: Draft): string[] => [
  ...new Set(notes.flatMap(({ type, paths }) => (type === "Auto-merging" ? paths.slice(0, 1) : []))),
];

/** The conflicts that git has named. Some, such as a folder that was split, have no file with stages. */
export const conflictsIn = ({ notes }: Draft): Draft["notes"] =>
  notes.filter(({ type }) => type.startsWith("CONFLICT"));

export function disputeAt(draft: Draft, path: string): Dispute | undefined {
  // A name that is not UTF-8 has lost bytes, so an edit would go to another file and leave the markers in this one.
  if (path.includes("\ufffd")) return undefined;
  const types = conflictsIn(draft).flatMap(({ type, paths }) => (paths.includes(path) ? [type] : []));
  const fields = draft.stages.filter((stage) => pathOfStage(stage) === path).map((stage) => stage.split(/[ \t]/, 3));
  if (types.some((type) => type !== CONTENTS && type !== BINARY) || fields.some(([mode]) => !mode?.startsWith("100")))
    return undefined;
  const [base, ours, theirs] = ["1", "2", "3"].map((number) => {
    const [mode, id] = fields.find((each) => each[2] === number) ?? [];
    return mode && id ? { mode, id } : undefined;
  });
  if (!ours || !theirs) return undefined;
  const { mode } = ours.mode === base?.mode ? theirs : ours;
  return { base, ours, theirs, mode, isBinary: types.includes(BINARY) };
}
