// Copying what a step left to where no step can reach. No process of the step is alive, so nothing changes meanwhile.
import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { makeFolder, unlessMissing } from "../../host/files/files.ts";
import { oneLine } from "../../host/values/text.ts";

const MOST_MIB = 100;
const MOST_ENTRIES = 10_000;

/** What the step left is at fault, not the host. */
export class Unfit extends Error {}

/** Copies the entries of `from` with these names, without following a link. Gives a hash of their content. */
export async function takeOut(from: string, names: readonly string[], to: string): Promise<string> {
  const hash = createHash("sha256");
  let [bytes, entries] = [0, 0];

  async function copy(path: string): Promise<void> {
    const stats = unlessMissing(() => lstatSync(join(from, path)));
    if (!stats) throw new Unfit(`${oneLine(path)} is missing, or its name is not UTF-8.`);
    if (++entries > MOST_ENTRIES) throw new Unfit(`It has more than ${MOST_ENTRIES} files and folders.`);
    if (stats.isDirectory()) {
      makeFolder(join(to, path));
      for (const name of (await readdir(join(from, path))).sort()) await copy(join(path, name));
      return;
    }
    if (!stats.isFile()) throw new Unfit(`${oneLine(path)} is a link or a special file. Make it a plain file.`);
    bytes += stats.size;
    if (bytes > MOST_MIB * 2 ** 20) throw new Unfit(`It is larger than ${MOST_MIB} MiB.`);
    const content = await readFile(join(from, path));
    hash.update(`${path}\0${content.length}\0`).update(content);
    await writeFile(join(to, path), content);
  }

  makeFolder(to);
  for (const name of names) await copy(name);
  return hash.digest("hex");
}
