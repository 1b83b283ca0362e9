import type { Context } from "../operations/context.ts";
import type { Terminal } from "./terminal.ts";

export interface Invocation<Options> extends Context {
  readonly terminal: Terminal;
  /** Positional arguments, with a variadic one spread out. */
  readonly args: readonly string[];
  /** How many of them stood before `--`, if that was given. */
  readonly beforeDashes?: number;
  readonly options: Options & { rig?: string; json?: boolean };
}

export interface Answer {
  /** Printed with `--json`. */
  readonly data: unknown;
  /** Printed on stdout otherwise. Control characters in it are spelled out. */
  readonly text?: string | Buffer;
  /** What to do next, on stderr. */
  readonly hint?: string;
  /** One of `EXIT`, or the status of a command that it launched. */
  readonly exit?: number;
}

/** Gives no answer when it has printed its own, as a server does. */
export type Run<Options = object> = (cli: Invocation<Options>) => Promise<Answer | undefined>;

/** What `--help` and completion need. Every start loads all of these, and only the `run` that it calls. */
export interface Command {
  /** One word, or a group and a word: "rig add". */
  readonly name: string;
  readonly summary: string;
  /** More for `--help` and the reference. */
  readonly description?: string;
  /** Syntax to meaning: `{"<item>": "…"}`, `{"--from <ref>": "…"}`. */
  readonly arguments?: Readonly<Record<string, string>>;
  readonly options?: Readonly<Record<string, string>>;
  readonly examples: readonly string[];
  readonly hidden?: boolean;
  /** It always binds, so git may look for the rig while its code loads. */
  readonly binds?: boolean;
  /** Its stderr is a log, where a crash leaves its stack trace. */
  readonly background?: boolean;
  load(): Promise<{ run: Run<never> }>;
}

export interface CommandTree {
  readonly sections: Readonly<Record<string, readonly Command[]>>;
  readonly groups: Readonly<Record<string, string>>;
}
