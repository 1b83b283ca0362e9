// Names are hashed into buckets, so the lock files stay few however many items come and go.
import type { Host } from "../host/host.ts";
import { digest } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { withLock } from "../store/processes/locks.ts";

/** Whoever holds it and finds the workspace between two states knows that its last holder died. */
export const withItemLock = <T>({ host, rig }: Binding, item: string, body: () => Promise<T>): Promise<T> =>
  withLock(host, `item-${digest([rig.id, item]).slice(0, 2)}`, body);

/** Keeps a restore and the runner's chores apart. Take it after the item's lock, never before. */
export const withKeptLock = <T>(host: Host, id: number, body: () => Promise<T>): Promise<T> =>
  withLock(host, `kept-${id % 64}`, body);
