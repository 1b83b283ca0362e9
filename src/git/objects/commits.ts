import { rmSync, writeFileSync } from "node:fs";
import { fault } from "../../host/errors.ts";
import { scratchPath } from "../../host/files/scratch.ts";
import type { Environment } from "../../host/host.ts";
import { MINUTE } from "../../host/values/duration.ts";
import { configValue, type GitConfig } from "../config.ts";
import { type Git, type GitOptions, gitWords } from "../git.ts";
import { conversation } from "./conversation.ts";
import { presentObject } from "./read.ts";

export interface Person {
  readonly name: string;
  readonly email: string;
}

const SLIPWAY: Person = { name: "Slipway", email: "slipway@localhost" };

/** The user's configured identity, or Slipway's own for a user who has none. */
export const committerOf = (config: GitConfig): Person => ({
  name: configValue(config, "user.name") || SLIPWAY.name,
  email: configValue(config, "user.email") || SLIPWAY.email,
});

export const identityVariables = (author: Person, committer: Person = author): Environment => ({
  GIT_AUTHOR_NAME: author.name,
  GIT_AUTHOR_EMAIL: author.email,
  GIT_COMMITTER_NAME: committer.name,
  GIT_COMMITTER_EMAIL: committer.email,
});

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  author?: Person;
  committer?: Person;
  date?: string;
  /** By default, `date`. */
  authorDate?: string;
  /** With git's own signing settings. */
  signed?: boolean;
}

/** Runs a command that makes a commit. A signer may wait for a passphrase that nobody is there to give. */
async function committing(git: Git, [command = "", ...args]: string[], options: GitOptions, signed = false) {
  if (!signed) return git.run([command, "--no-gpg-sign", ...args], options);
  const result = await git.attempt([command, "--gpg-sign", ...args], { ...options, timeoutMs: MINUTE });
  if (result.status === 0) return result.stdout.trim();
  throw fault(
    "signing_failed",
    `Git could not sign a commit: ${result.status === null ? "the signer gave no answer in a minute" : gitWords(result)}`,
    "Set git's `user.signingKey` and `gpg.format` to a key that asks for no passphrase, or turn off `sign` under [landing] in config.toml. After starting a key's agent, run the command again, which hands it to the runner.",
  );
}

/** Writes a commit and moves no ref. */
export function writeCommit(git: Git, commit: NewCommit): Promise<string> {
  const { tree, parents, message, author = SLIPWAY, committer, date, authorDate = date } = commit;
  const options = {
    input: `${message.trimEnd()}\n`,
    config: { "i18n.commitEncoding": "UTF-8" },
    env: { ...identityVariables(author, committer), GIT_AUTHOR_DATE: authorDate, GIT_COMMITTER_DATE: date },
  };
  const links = [...new Set(parents)].flatMap((parent) => ["-p", parent]);
  return committing(git, ["commit-tree", tree, ...links], options, commit.signed);
}

const hashCommit = conversation(["hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths"]);

/**
 * As `writeCommit`, with no process of its own, when the same person wrote the first parent. The names are copied from
 * there, as git spelled them. The tree and the parents are full ids.
 */
export async function writeNextCommit(
  git: Git,
  commit: Pick<NewCommit, "tree" | "parents" | "message" | "author" | "signed">,
  scratch: string,
): Promise<string> {
  const { tree, parents, message } = commit;
  const previous = await presentObject(git, parents[0] ?? "", "contents");
  const [, person, zone] = /^committer (.*>) \d+ (\S+)$/m.exec(previous?.bytes.toString() ?? "") ?? [];
  if (!person || commit.signed) return writeCommit(git, commit);
  const stamp = `${person} ${Math.floor(Date.now() / 1000)} ${zone}`;
  const links = [`tree ${tree}`, ...[...new Set(parents)].map((parent) => `parent ${parent}`)];
  const file = scratchPath(scratch, "commit");
  try {
    writeFileSync(file, [...links, `author ${stamp}`, `committer ${stamp}`, "", message.trimEnd(), ""].join("\n"));
    return (await hashCommit(git)(JSON.stringify(file)))?.line ?? (await writeCommit(git, commit));
  } finally {
    rmSync(file, { force: true });
  }
}

/** Commits every change of a checkout that git does not ignore, and so concludes a merge. Returns the commit. */
export async function commitAll(git: Git, message: string, author: Person, signed = false): Promise<string> {
  await git.run(["add", "--all"]);
  const options = { input: message, config: { "i18n.commitEncoding": "UTF-8" }, env: identityVariables(author) };
  await committing(git, ["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"], options, signed);
  return git.run(["rev-parse", "HEAD"]);
}

/** Commits one file of a checkout, even an ignored one, and nothing else that is staged. */
export async function commitFile(
  git: Git,
  path: string,
  message: string,
  author: Person,
  signed = false,
): Promise<void> {
  await git.run(["add", "--force", "--", path]);
  await committing(
    git,
    ["commit", "--quiet", "--message", message, "--", path],
    { env: identityVariables(author) },
    signed,
  );
}
