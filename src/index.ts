// The library: every operation as a method. See docs/library.md.
import { join, resolve } from "node:path";
import { explain, refusal, SlipwayError } from "./host/errors.ts";
import { createHost, type Environment } from "./host/host.ts";
import { sourceLines } from "./host/source-lines.ts";
import { type Context, contextAt, type Watch } from "./operations/context.ts";
import { MACHINE_OPERATIONS, type Operation, RIG_OPERATIONS } from "./operations/index.ts";
import { callback, checkOptions, type Fields, maybeText, signal, variables } from "./operations/options.ts";
import { errorNamingRig } from "./rigs/naming-rig.ts";

export interface SlipwayOptions {
  /** The Slipway home. By default, the one that `env` gives the command. */
  readonly home?: string;
  /** The whole environment, in place of this process's. */
  readonly env?: Environment;
  /** The folder that stands for a command's current directory. */
  readonly cwd?: string;
  readonly onWarning?: (message: string) => void;
}

type Method<Entry> = Entry extends {
  load(): Promise<(context: Context, input: infer Input, watch: infer Watching) => infer Data>;
}
  ? (
      ...args: [
        ...(unknown extends Input ? [] : object extends Input ? [options?: Input] : [options: Input]),
        ...(unknown extends Watching ? [] : [watch?: NonNullable<Watching>]),
      ]
    ) => Data
  : never;

type Methods<Table> = { readonly [Name in keyof Table]: Method<Table[Name]> };

export type Rig = Methods<typeof RIG_OPERATIONS> & { readonly name: string };

export type Slipway = Methods<typeof MACHINE_OPERATIONS> & {
  /** The rig of that name, or else that of `cwd`. */
  readonly rig: (name?: string) => Promise<Rig>;
};

/** The runner and the built-in checks are the command, which lies beside this file. */
const ENTRY = join(__dirname, "slipway.cjs");
const OPTIONS: Fields<SlipwayOptions> = { home: maybeText, env: variables, cwd: maybeText, onWarning: callback };
const WATCH: Fields<Watch<unknown>> = { onProgress: callback, signal };

/** Every error gets a code and a hint, but for an abort, which stays the caller's own. */
async function explained<T>(work: () => Promise<T>, signal?: AbortSignal, rig?: string): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (cause) {
    if (signal?.aborted && cause === signal.reason) throw cause;
    if (cause instanceof SlipwayError) throw errorNamingRig(cause, rig);
    if (cause instanceof Error && cause.stack) cause.stack = sourceLines(ENTRY)(cause.stack);
    throw Object.assign(explain(cause), { cause });
  }
}

function methodsOf<Table extends object>(table: Table, context: () => Context, rig?: string): Methods<Table> {
  const method =
    (
      name: string,
      { load, fields }: Operation<(context: Context, input: object, watch?: Watch<unknown>) => Promise<object>>,
    ) =>
    async (options?: unknown, watching?: unknown) => {
      const input = checkOptions<object>(`${name}()`, fields, options);
      const watch = checkOptions(`The second argument of ${name}()`, WATCH, watching);
      return explained(async () => (await load())(context(), input, watch), watch.signal, rig);
    };
  return Object.fromEntries(Object.entries(table).map(([name, one]) => [name, method(name, one)])) as Methods<Table>;
}

export const openSlipway = (options?: SlipwayOptions): Promise<Slipway> =>
  explained(async () => {
    const { home, env = process.env, cwd = ".", onWarning } = checkOptions("openSlipway()", OPTIONS, options);
    const folder = resolve(cwd);
    // An empty home counts as none, as an empty SLIPWAY_HOME does.
    const host = createHost({
      env: home ? { ...env, SLIPWAY_HOME: resolve(folder, home) } : env,
      entry: ENTRY,
      warn: onWarning,
    });
    const rig = (named?: string): Promise<Rig> =>
      explained(async () => {
        if (named !== undefined && typeof named !== "string")
          throw refusal("usage", "rig() takes a rig's name.", 'For example: `rig("shop")`.');
        const { name } = await contextAt(host, folder, named).rig();
        return { ...methodsOf(RIG_OPERATIONS, () => contextAt(host, folder, name), name), name };
      });
    return { ...methodsOf(MACHINE_OPERATIONS, () => contextAt(host, folder)), rig };
  });
