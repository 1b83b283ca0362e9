// The library: every operation as a method. See docs/library.md.
import { join, resolve } from "node:path";
import { explain, refusal } from "./host/errors.ts";
import { createHost, type Environment } from "./host/host.ts";
import { type Context, contextAt, type Watch } from "./operations/context.ts";
import { MACHINE_OPERATIONS, type Operations, RIG_OPERATIONS } from "./operations/index.ts";

export interface SlipwayOptions {
  /** The Slipway home. By default, the one that `env` gives the command. */
  readonly home?: string;
  /** The whole environment, in place of this process's. */
  readonly env?: Environment;
  /** The folder that stands for a command's current directory. */
  readonly cwd?: string;
  readonly onWarning?: (message: string) => void;
}

type Method<Operation> = Operation extends (context: Context, input: infer Input, watch: infer Watching) => infer Data
  ? unknown extends Input
    ? () => Data
    : object extends Input
      ? (input?: Input, watch?: unknown extends Watching ? never : Watching) => Data
      : (input: Input, watch?: unknown extends Watching ? never : Watching) => Data
  : never;

type Methods<Table extends Operations> = { readonly [Name in keyof Table]: Method<Awaited<ReturnType<Table[Name]>>> };

export type Rig = Methods<typeof RIG_OPERATIONS> & { readonly name: string };

export type Slipway = Methods<typeof MACHINE_OPERATIONS> & {
  /** The rig of that name, or else that of `cwd`. */
  readonly rig: (name?: string) => Promise<Rig>;
};

/** Every error gets a code and a hint, but for an abort, which stays the caller's own. */
async function explained<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (thrown) {
    const error = signal?.aborted && thrown === signal.reason ? thrown : explain(thrown);
    throw error === thrown ? error : Object.assign(error as Error, { cause: thrown });
  }
}

function methodsOf<Table extends Operations>(table: Table, context: () => Context): Methods<Table> {
  const methods = Object.entries(table).map(([name, load]) => [
    name,
    (input: unknown = {}, watch: Watch<never> = {}) =>
      explained(async () => {
        // `land("fix-login")` must not pass for `land()`, which takes the workspace of `cwd`.
        if (typeof input !== "object" || input === null || Array.isArray(input))
          throw refusal(
            "usage",
            `${name}() takes its options as one object.`,
            'For example: `land({ item: "fix-login" })`.',
          );
        return (await load())(context(), input as never, watch as never);
      }, watch.signal),
  ]);
  return Object.fromEntries(methods);
}

export const openSlipway = ({ home, env = process.env, cwd = ".", onWarning }: SlipwayOptions = {}): Promise<Slipway> =>
  explained(async () => {
    const folder = resolve(cwd);
    const host = createHost({
      env: home === undefined ? env : { ...env, SLIPWAY_HOME: resolve(folder, home) },
      // The runner and the built-in checks are the command, which lies beside this file.
      entry: join(__dirname, "slipway.cjs"),
      warn: onWarning,
    });
    const rig = (named?: string): Promise<Rig> =>
      explained(async () => {
        const { name } = await contextAt(host, folder, named).rig();
        return { ...methodsOf(RIG_OPERATIONS, () => contextAt(host, folder, name)), name };
      });
    return { ...methodsOf(MACHINE_OPERATIONS, () => contextAt(host, folder)), rig };
  });
