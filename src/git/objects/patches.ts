// Putting a patch into a checkout's files. The index stays as it is.
import type { Git } from "../git.ts";

/** One patch for each file. A change of type is a deletion and an addition under one heading. */
export function filePatches(patch: Buffer): Buffer[] {
  const files = new Map<string, string>();
  for (const part of patch.toString("latin1").split(/(?<=\n)(?=diff --git )/)) {
    const heading = part.slice(0, part.indexOf("\n"));
    if (part) files.set(heading, (files.get(heading) ?? "") + part);
  }
  return [...files.values()].map((text) => Buffer.from(text, "latin1"));
}

const apply = (git: Git, input: Buffer, ...flags: string[]) =>
  git.attempt(["apply", "--whitespace=nowarn", "--no-ignore-whitespace", ...flags], { input });

async function pathsIn(git: Git, input: Buffer): Promise<string[]> {
  const records = await git.records(["apply", "--whitespace=nowarn", "--numstat", "-z"], { input });
  return [...new Set(records.map((record) => record.replace(/^\S+\t\S+\t/, "")))];
}

/** A file is changed only where the lines in and around each change are as the patch expects. Else it is `left`. */
export async function applyPatch(git: Git, patch: Buffer): Promise<{ applied: string[]; left: string[] }> {
  if ((await apply(git, patch)).status === 0) return { applied: await pathsIn(git, patch), left: [] };
  const [applied, left]: [string[], string[]] = [[], []];
  for (const part of filePatches(patch)) {
    if ((await apply(git, part)).status === 0) applied.push(...(await pathsIn(git, part)));
    else if ((await apply(git, part, "--reverse", "--check")).status !== 0) left.push(...(await pathsIn(git, part)));
  }
  return { applied, left };
}
