// The text files of one commit. All comes from git's objects, so no link leads to a file of the host.
import type { Git } from "../../git/git.ts";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";
import { PROMPT_BUDGET } from "./parts.ts";

const MOST_LINKS = 8;
const LINK_BYTES = 4096;

export interface TreeFiles {
  /** The file at a path, through links. Undefined when that is outside the tree, or no file. */
  find(path: string): Promise<TreeEntry | undefined>;
  /** As much of its start as could fill a prompt, with plain line ends. Undefined for a binary file. */
  text(file: TreeEntry): Promise<string | undefined>;
}

/** Windows PowerShell writes UTF-16. */
const ENCODINGS: Readonly<Record<string, string>> = { fffe: "utf-16le", feff: "utf-16be" };

export function treeFiles(git: Git, entries: readonly TreeEntry[]): TreeFiles {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const start = async ({ id }: TreeEntry, enoughBytes: number): Promise<Buffer> =>
    (await git.expect(["cat-file", "blob", id], [0], { enoughBytes })).bytes.subarray(0, enoughBytes);
  // A link or an import that was written on a Mac may have the wrong letter case.
  const inAnyCase = new Map(entries.map((entry) => [entry.path.toLowerCase(), entry]));
  const at = (path: string): TreeEntry | undefined => byPath.get(path) ?? inAnyCase.get(path.toLowerCase());

  async function find(path: string, links = 0): Promise<TreeEntry | undefined> {
    const walked: string[] = [];
    const names = path.split("/").filter((name) => name !== "" && name !== ".");
    for (const [index, name] of names.entries()) {
      if (name === "..") {
        if (walked.pop() === undefined) return undefined;
        continue;
      }
      const entry = at([...walked, name].join("/"));
      if (entry?.mode === MODE.link) {
        const target = (await start(entry, LINK_BYTES)).toString();
        if (links === MOST_LINKS || target.startsWith("/")) return undefined;
        return find([...walked, target, ...names.slice(index + 1)].join("/"), links + 1);
      }
      walked.push(name);
    }
    const entry = at(walked.join("/"));
    return entry?.mode === MODE.submodule ? undefined : entry;
  }

  async function text(file: TreeEntry): Promise<string | undefined> {
    // Enough that a longer file is still too long once decoded, and so is marked as cut.
    const bytes = await start(file, 4 * PROMPT_BUDGET);
    const decoded = new TextDecoder(ENCODINGS[bytes.toString("hex", 0, 2)]).decode(bytes);
    return decoded.includes("\0") ? undefined : decoded.replace(/\r\n?/g, "\n").trimEnd();
  }

  return { find, text };
}
