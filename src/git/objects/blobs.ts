import type { Git } from "../git.ts";

/** The id that each file would have as a blob, byte for byte. Paths are absolute and hold no line break. */
export async function hashFiles(git: Git, files: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const input = `${files.join("\n")}\n`;
  return (await git.run(["hash-object", "--no-filters", "--stdin-paths"], { input })).split("\n");
}

const lines = (ids: readonly string[]): string => ids.map((id) => `${id}\n`).join("");

/** Those of the blobs that the repository holds. */
export async function presentBlobs(git: Git, ids: readonly string[]): Promise<Set<string>> {
  const output = await git.run(["cat-file", "--batch-check=%(objectname)"], { input: lines(ids) });
  return new Set(output.split("\n"));
}

/** Blobs as they are stored, with no filter and no change of line endings. */
export async function readBlobs(git: Git, ids: readonly string[]): Promise<Buffer[]> {
  const { bytes } = await git.expect(["cat-file", "--batch=%(objectsize)"], [0], { input: lines(ids) });
  let offset = 0;
  return ids.map((id) => {
    const start = bytes.indexOf("\n", offset) + 1;
    const size = Number(bytes.toString("latin1", offset, start));
    if (!Number.isInteger(size)) throw new Error(`The rig no longer holds the blob ${id}.`);
    offset = start + size + 1;
    return bytes.subarray(start, start + size);
  });
}
