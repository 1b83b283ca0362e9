import { type ChildProcessByStdio, spawn } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import type { Readable, Writable } from "node:stream";
import { ignore } from "../host/debug.ts";
import { diskFull, EXIT, fault, type SlipwayError } from "../host/errors.ts";
import { isDiskFull } from "../host/files/files.ts";
import type { Environment } from "../host/host.ts";
import { type ProgramResult, runProgram } from "../host/processes/subprocess.ts";
import { clip, withoutCredentials } from "../host/values/text.ts";
import { isTransfer, runTransfer, STALLED, wasGivenUp } from "./remote/transfer.ts";

/** What `git rev-parse --local-env-vars` lists, and the other variables that a hook or an alias leaves behind. */
const INHERITED =
  /^GIT_(ALTERNATE_OBJECT_DIRECTORIES|CONFIG|CONFIG_(PARAMETERS|COUNT|KEY_\d+|VALUE_\d+)|OBJECT_DIRECTORY|DIR|(IMPLICIT_)?WORK_TREE|GRAFT_FILE|INDEX_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|PREFIX|INTERNAL_SUPER_PREFIX|SHALLOW_FILE|COMMON_DIR|NAMESPACE|QUARANTINE_PATH|ATTR_SOURCE|EXTERNAL_DIFF|DIFF_OPTS|REFLOG_ACTION|\w+_PATHSPECS|(AUTHOR|COMMITTER)_DATE)$/;

export type Overrides = Readonly<Record<string, string>>;

/** No hook or monitor runs, and no clean-up starts in the middle of an operation. */
const ALWAYS: Overrides = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "submodule.recurse": "false",
  "color.ui": "false",
  "core.quotePath": "false",
  "log.showSignature": "false",
  // Off Linux a transfer is known to move only by its meter, which git shows only for a pack that it keeps.
  ...(process.platform !== "linux" && { "fetch.unpackLimit": "1" }),
};

export interface GitOptions {
  input?: string | Buffer;
  env?: Environment;
  config?: Overrides;
  timeoutMs?: number;
  enoughBytes?: number;
  /** Gives a transfer up after a shorter silence than the usual one. */
  patienceMs?: number;
}

/** Where git acts. With `gitDir` it trusts no `.git` file; with `cwd` alone it finds the repository itself. */
export type GitLocation = { gitDir: string; workTree?: string } | { cwd: string };

function scrub(env: Environment): Environment {
  const kept = Object.entries(env).filter(([name]) => !INHERITED.test(name));
  // A relative entry, or a package's own, would let a checkout supply the programs that git starts.
  const path = (env.PATH ?? "/usr/bin:/bin")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.endsWith("node_modules/.bin"));
  return {
    ...Object.fromEntries(kept),
    PATH: path.join(delimiter),
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_DEFAULT_REF_FORMAT: "files",
  };
}

/** Passed as variables, not with `-c`, because a filter's name may hold `=`. */
function configVariables(config: Overrides): Environment {
  const entries = Object.entries(config);
  const pairs = entries.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(entries.length) };
}

/** Git's own words for a failure, safe to print and to store. */
export const gitWords = (result: ProgramResult): string =>
  clip(withoutCredentials(result.stderr.replace(/^hint:.*\n?/gm, "").trim()), 1200) || `exit status ${result.status}`;

export const gitLocked = (message: string, lock: string): SlipwayError =>
  fault("git_locked", message, `If no git command is running there, delete ${lock} and try again.`);

function gitFailure(args: readonly string[], result: ProgramResult, folder: string): SlipwayError {
  const message = `git ${args[0]} failed: ${gitWords(result)}`;
  if (isTransfer(args) && wasGivenUp(result)) return fault(STALLED, message, "Check the network, then try again.");
  const lock = /Unable to create '(.+\.lock)': File exists/.exec(result.stderr)?.[1];
  if (lock) return gitLocked(message, lock);
  if (/No space left/.test(message) || isDiskFull(folder)) return diskFull(message);
  return fault("git_failed", message, "Run `slipway rig verify` and `slipway doctor`, then try again.");
}

const USAGE = 129;

const standingKey = (args: readonly string[], { env, config }: GitOptions): string =>
  JSON.stringify([args, env, config]);

/** Ends a git that stands by, if nothing has used it. */
export type Dismiss = () => void;

/** The one way to run git. */
export class Git {
  readonly #env: Environment;
  /** By their arguments and settings: the commands that have started, and wait for their input. */
  readonly #standing = new Map<string, (input: string | Buffer) => Promise<ProgramResult>>();

  constructor(
    env: Environment,
    readonly location: GitLocation,
    readonly overrides: Overrides = {},
  ) {
    this.#env = scrub(env);
  }

  /** The same environment and overrides, somewhere else. */
  at(location: GitLocation, overrides: Overrides = {}): Git {
    return new Git(this.#env, location, { ...this.overrides, ...overrides });
  }

  #setting(options: GitOptions): { cwd: string; env: Environment } {
    const where = this.location;
    const named = "gitDir" in where ? { GIT_DIR: where.gitDir, GIT_WORK_TREE: where.workTree } : {};
    const config = configVariables({ ...ALWAYS, ...this.overrides, ...options.config });
    return {
      cwd: "cwd" in where ? where.cwd : (where.workTree ?? where.gitDir),
      env: { ...this.#env, ...named, ...config, ...options.env },
    };
  }

  /** For commands whose exit status is an answer. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<ProgramResult> {
    const result = await this.#start(args, options);
    // A git that is too old does not know some flag, and its usage text would tell the user nothing.
    if (result.status === USAGE) await this.refuseIfOld();
    return result;
  }

  /** For when git has acted oddly. It costs a process. */
  async refuseIfOld(): Promise<void> {
    await (await import("./version.ts")).requireGit(this.#env, EXIT.noVerdict);
  }

  #start(args: readonly string[], options: GitOptions): Promise<ProgramResult> {
    const standing = this.#standing.get(standingKey(args, options));
    if (standing && options.input !== undefined) return standing(options.input);
    const { input, timeoutMs, enoughBytes } = options;
    const how = { ...this.#setting(options), input, timeoutMs, enoughBytes };
    return isTransfer(args) ? runTransfer(args, how, options.patienceMs) : runProgram("git", args, how);
  }

  /**
   * Starts a command that does nothing until it has input. The next run with these arguments and options feeds it,
   * and so need not wait for git to start.
   */
  standBy(args: readonly string[], options: Omit<GitOptions, "input"> = {}): Dismiss {
    const key = standingKey(args, options);
    if (this.#standing.has(key)) return () => {};
    let give = (_: string | Buffer): void => {};
    const input = new Promise<string | Buffer>((resolve) => (give = resolve));
    const result = runProgram("git", args, { ...this.#setting(options), input });
    result.catch(ignore("whoever feeds it meets the error"));
    const feed = (text: string | Buffer): Promise<ProgramResult> => {
      if (this.#standing.get(key) === feed) this.#standing.delete(key);
      give(text);
      return result;
    };
    this.#standing.set(key, feed);
    return () => void feed("");
  }

  /** For input and output that are too large to hold. */
  stream(args: readonly string[], env: Environment): ChildProcessByStdio<Writable, Readable, null> {
    return spawn("git", args, { ...this.#setting({ env }), stdio: ["pipe", "pipe", "ignore"] });
  }

  /** Throws unless the exit status is one of `expected`. */
  async expect(args: readonly string[], expected: number[], options?: GitOptions): Promise<ProgramResult> {
    const result = await this.attempt(args, options);
    if (result.status === null || !expected.includes(result.status))
      throw gitFailure(args, result, this.#setting({}).cwd);
    return result;
  }

  /** Standard output without its final line break. Throws on failure. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.expect(args, [0], options)).stdout.replace(/\n$/, "");
  }

  /** The records of a `-z` command. */
  async records(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return splitRecords((await this.expect(args, [0], options)).stdout);
  }
}

export const splitRecords = (output: string): string[] => output.split("\0").slice(0, -1);

export const joinRecords = (records: readonly string[]): string => records.map((record) => `${record}\0`).join("");

/** For `git init`: the format of a repository that can hold this object. */
export const objectFormatFor = (id: string): string => `--object-format=${id.length === 64 ? "sha256" : "sha1"}`;

/** Paths are names, never patterns. */
export const LITERAL_PATHS = { GIT_LITERAL_PATHSPECS: "1" };
