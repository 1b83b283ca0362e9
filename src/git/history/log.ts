import type { Git } from "../git.ts";
import type { Person } from "../objects/commits.ts";

export interface LoggedCommit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Person;
  /** When it was written and when it was committed, in git's own form. */
  readonly authorDate: string;
  readonly date: string;
  readonly subject: string;
  readonly message: string;
  /** The end of the message, where git reads that as trailers. */
  readonly trailers: string;
}

export interface Range {
  readonly tip: string;
  /** Commits whose history is left out. One that is no longer in the repository leaves out nothing. */
  readonly not: readonly string[];
  /** Without it, every commit. */
  readonly walk?: "--first-parent" | "--no-merges";
  /** Only the newest so many. */
  readonly limit: number;
}

/** Two records for each commit. */
const FORMAT = ["-z", "--format=%H %T %P%n%an%n%ae%n%ad%n%cd%n%s%n%B%x00%(trailers)", "--date=raw", "--encoding=UTF-8"];

function parseLog(records: readonly string[]): LoggedCommit[] {
  return Array.from({ length: records.length / 2 }, (_, index) => {
    const lines = records[2 * index]?.split("\n") ?? [];
    const [ids = "", name = "", email = "", authorDate = "", date = "", subject = "", ...body] = lines;
    const [id = "", tree = "", ...parents] = ids.trim().split(" ");
    const [message, trailers] = [body.join("\n").trim(), records[2 * index + 1]?.trim() ?? ""];
    return { id, tree, parents, author: { name, email }, authorDate, date, subject, message, trailers };
  });
}

/** Oldest first. */
export async function commitsIn(git: Git, { tip, not, walk, limit }: Range): Promise<LoggedCommit[]> {
  const flags = [...FORMAT, "--ignore-missing", "--reverse", ...(walk ? [walk] : []), `--max-count=${limit}`];
  return parseLog(await git.records(["log", ...flags, tip, "--not", ...not, "--"]));
}

/** In the order given. */
export async function readCommits(git: Git, ids: readonly string[]): Promise<LoggedCommit[]> {
  if (ids.length === 0) return [];
  const input = `${ids.join("\n")}\n`;
  return parseLog(await git.records(["log", ...FORMAT, "--no-walk=unsorted", "--stdin"], { input }));
}

/** The commits that `git revert` has named, in the commits of `tip` that `not` lacks. */
export async function revertedIn(git: Git, tip: string, not: readonly string[]): Promise<string[]> {
  if (not.includes(tip)) return [];
  const flags = ["--format=%B", "--fixed-strings", "--grep=This reverts commit"];
  const messages = await git.run(["log", ...flags, tip, "--not", ...not, "--"]);
  return messages.match(/(?<=This reverts commit )[0-9a-f]{7,64}/g) ?? [];
}
