import type { ExitCode } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Location } from "../rigs/locate.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import type { Terminal } from "./terminal.ts";

export interface Invocation<Options> {
  readonly host: Host;
  readonly cwd: string;
  readonly terminal: Terminal;
  /** Positional arguments, with a variadic one spread out. */
  readonly args: readonly string[];
  readonly options: Options & { rig?: string; json?: boolean };
  /** The rig named by `--rig`, else that of the current directory. For commands that only use the store. */
  rig(): Promise<Rig>;
  /** Binds to that rig. */
  bind(): Promise<Binding>;
  /** The checkout that holds the current directory, if it belongs to the bound rig. */
  here(): Promise<Location | undefined>;
}

export interface Answer {
  /** Printed with `--json`. */
  readonly data: unknown;
  /** Printed on stdout otherwise. Control characters in it are spelled out. */
  readonly text?: string | Buffer;
  /** What to do next, on stderr. */
  readonly hint?: string;
  readonly exit?: ExitCode;
}

export interface Command<Options = object> {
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
  /** Gives no answer when it has printed its own, as a server does. */
  run(invocation: Invocation<Options>): Promise<Answer | undefined>;
}
