// An operation is `(context, input, watch) => data`. A front door makes the context, and shows the data.
import type { Submitter } from "../gate/submissions/submitter.ts";
import type { Host } from "../host/host.ts";
import { type Binding, bind } from "../rigs/binding.ts";
import { type Location, locate, lostRigOf, rigAt, rigNamed } from "../rigs/locate.ts";
import { keptHolding } from "../store/repositories/kept.ts";
import { type Rig, rigById } from "../store/repositories/rigs.ts";

/** Who asks, and from where. It serves one call, and finds each thing at most once. */
export interface Context {
  readonly host: Host;
  /** What a relative path starts from. */
  readonly cwd: string;
  /** The rig that the caller named, if any. */
  readonly rigName?: string;
  /** Absent for a caller who has every right. */
  readonly submitter?: Submitter;
  /** The named rig, else that of `cwd`. For operations that only use the store. */
  rig(): Promise<Rig>;
  /** Binds to that rig. */
  bind(): Promise<Binding>;
  /** The checkout that holds `cwd`, if it belongs to that rig. */
  here(): Promise<Location | undefined>;
}

export interface Watch<Progress> {
  readonly onProgress?: (progress: Progress) => void;
  /** Ends a wait, which then throws the signal's reason. What was queued goes on. */
  readonly signal?: AbortSignal;
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** A shell that ran `finish` inside its workspace has moved with the folder, which still belongs to that rig. */
function rigOfKept(host: Host, cwd: string): Rig | undefined {
  const rigId = keptHolding(host, cwd)?.rigId;
  return rigId ? rigById(host, rigId) : undefined;
}

/** For a caller who is in a folder. `onRig` hears which rig it is, if the operation asks. */
export function contextAt(host: Host, cwd: string, rigName?: string, onRig?: (rig: Rig) => void): Context {
  const location = once(() => locate(host, cwd));
  async function findRig(): Promise<Rig> {
    if (rigName !== undefined) return rigNamed(host, rigName);
    const found = await location();
    return (found ? undefined : (rigOfKept(host, cwd) ?? lostRigOf(host, cwd))) ?? rigAt(cwd, found);
  }
  const rig = once(async () => {
    const found = await findRig();
    onRig?.(found);
    return found;
  });
  const here = async (): Promise<Location | undefined> => {
    const [found, { id }] = [await location(), await rig()];
    return found?.rigs.some((candidate) => candidate.id === id) ? found : undefined;
  };
  return { host, cwd, rigName, rig, here, bind: once(async () => bind(host, await rig())) };
}

/** For a server's client, who is in no folder. */
export const remoteContext = (host: Host, rigName?: string): Context => ({
  ...contextAt(host, "/", rigName),
  here: async () => undefined,
});

/** For a client of a server that the guard has bound. */
export function boundContext(binding: Binding): Context {
  const { host, rig } = binding;
  return {
    ...remoteContext(host, rig.name),
    rig: async () => rigById(host, rig.id) ?? rig,
    bind: async () => binding,
  };
}
