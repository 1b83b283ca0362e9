import { dirname } from "node:path";
import { objectFolders } from "../../git/checkout/view.ts";
import { remotesOf } from "../../git/config.ts";
import type { Git } from "../../git/git.ts";
import { gitDirsOf, headOf, inspect } from "../../git/inspect.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { tryAddress } from "../address.ts";
import { type Files, readFiles } from "./files.ts";
import type { Found } from "./search.ts";

/** What could be read of one repository. After a `failure`, the rest is missing. */
export interface Probe extends Found {
  gitDir?: string;
  commonDir?: string;
  git?: Git;
  /** The identities of its remotes, `origin` first. An identity holds no credentials. */
  remotes: string[];
  /** The object folders that it relies on. */
  borrows: string[];
  head?: string;
  files?: Files;
  failure?: string;
}

export async function probe(host: Host, found: Found): Promise<Probe> {
  const { path, bare } = found;
  const result: Probe = { ...found, remotes: [], borrows: [] };
  try {
    const { gitDir, commonDir } = gitDirsOf(path);
    Object.assign(result, { gitDir, commonDir, borrows: objectFolders(commonDir) });
    const { git, config } = await inspect(host.env, { gitDir, workTree: bare ? undefined : path });
    const base = gitDir === commonDir ? path : dirname(commonDir);
    result.remotes = remotesOf(config)
      .sort((a, b) => Number(b.name === "origin") - Number(a.name === "origin"))
      .flatMap(({ url }) => tryAddress(url, base)?.identity ?? []);
    result.head = await headOf(git);
    result.git = git;
    if (!bare) result.files = await readFiles(host, git, path);
  } catch (error) {
    result.failure = explain(error).message;
  }
  return result;
}
