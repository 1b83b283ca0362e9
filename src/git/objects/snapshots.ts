// Trees of a place's files between its steps, in an index and an object folder that go away with the trial.
// A path here has one character for each byte, because a name need not be UTF-8.
import { join } from "node:path";
import { makeFolder, uniqueName } from "../../host/files/files.ts";
import { MINUTE } from "../../host/values/duration.ts";
import { type Git, joinRecords, splitRecords } from "../git.ts";
import { MODE, parseTreeEntry } from "./trees.ts";

export interface FileChange {
  readonly path: string;
  /** Each a mode and an object id. The mode of an absent file is all zeros. */
  readonly before: string;
  readonly after: string;
}

export const asText = (path: string): string => Buffer.from(path, "latin1").toString();
const asBytes = (records: readonly string[]): Buffer => Buffer.from(joinRecords(records), "latin1");

/** A commit's files, without its submodules. */
export async function filesOf(git: Git, commit: string): Promise<string[]> {
  const { bytes } = await git.expect(["ls-tree", "-r", "-z", "--full-tree", commit], [0]);
  const entries = splitRecords(bytes.toString("latin1")).map(parseTreeEntry);
  return entries.filter(({ mode }) => mode !== MODE.submodule).map(({ path }) => path);
}

export class Snapshots {
  /** `git` must be fit for a candidate's files. `folder` is out of every step's reach. */
  constructor(
    readonly git: Git,
    readonly gitDir: string,
    readonly folder: string,
  ) {}

  async #run(args: readonly string[], input?: Buffer, workTree = this.folder): Promise<Buffer> {
    const objects = makeFolder(join(this.folder, "objects"));
    const env = {
      GIT_INDEX_FILE: join(this.folder, "index"),
      GIT_OBJECT_DIRECTORY: objects,
      // Quoted, since a colon would part it.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(this.gitDir, "objects").replace(/["\\]/g, "\\$&")}"`,
    };
    const git = this.git.at({ gitDir: this.gitDir, workTree }, { "core.safecrlf": "false" });
    return (await git.expect(args, [0], { env, input, timeoutMs: 10 * MINUTE })).bytes;
  }

  async #writeTree(): Promise<string> {
    return (await this.#run(["write-tree"])).toString().trim();
  }

  /**
   * The tree `from` with these paths as `git add` would take them from the folder that `fill` fills. Git never reads
   * the place itself, where a step could have left attributes that hide a change.
   */
  async take(from: string, paths: readonly string[], fill: (folder: string) => Promise<void>): Promise<string> {
    const copies = makeFolder(join(this.folder, uniqueName()));
    await Promise.all([fill(copies), this.#run(["read-tree", from])]);
    await this.#run(["update-index", "--add", "--remove", "-z", "--stdin"], asBytes(paths), copies);
    return this.#writeTree();
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    const output = (await this.#run(["diff-tree", "-r", "-z", "--no-renames", from, to])).toString("latin1");
    return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
      ([, oldMode, newMode, oldId, newId, path = ""]) => ({
        path,
        before: `${oldMode} ${oldId}`,
        after: `${newMode} ${newId}`,
      }),
    );
  }

  /** The tree `from` with only these changes. */
  async withOnly(from: string, changes: readonly FileChange[]): Promise<string> {
    await this.#run(["read-tree", from]);
    const entries = asBytes(changes.map(({ path, after }) => `${after}\t${path}`));
    await this.#run(["update-index", "-z", "--index-info"], entries);
    return this.#writeTree();
  }

  /** `--binary` gives what `git apply` takes, and `--text` spells binary files out. */
  diff(from: string, to: string, ...flags: ("--binary" | "--text")[]): Promise<Buffer> {
    return this.#run(["diff-tree", "-r", "-p", "--no-renames", ...flags, from, to]);
  }

  /** Writes files of a tree into a folder. Git replaces whatever is in the way, and follows no link. */
  async writeOut(tree: string, paths: readonly string[], folder: string): Promise<void> {
    await this.#run(["read-tree", tree]);
    await this.#run(["checkout-index", "--force", "-z", "--stdin"], asBytes(paths), folder);
  }
}
