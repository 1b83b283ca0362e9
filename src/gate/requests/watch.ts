import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pollDelay } from "../../forges/budget.ts";
import { ForgePaused } from "../../forges/errors.ts";
import { connectTo, openForge } from "../../forges/open.ts";
import { siteAt } from "../../forges/site.ts";
import { errorCode, explain, refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { loadSettings } from "../../settings/settings.ts";
import { acquireLock } from "../../store/processes/locks.ts";
import { forgetLabel, labelledRequests } from "../../store/queue/labels.ts";
import { allRigs, rigById } from "../../store/repositories/rigs.ts";
import { reviveRunner } from "../status.ts";
import { offerToRunHeld } from "../submissions/offer-to-run.ts";
import { isAsQueued, type LabelWatch, tendLabel } from "./label.ts";

export interface WatchOptions {
  /** Only this rig. */
  readonly rigId?: number;
  readonly onNews?: (news: string) => void;
}

/** How soon a new rig, a new label or mended settings are noticed. */
const LOOK_MS = 2 * SECOND;

const rest = (ms: number, signal: AbortSignal): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});

/** Returns what went wrong with single requests. */
async function poll(watch: LabelWatch): Promise<unknown[]> {
  const { binding, forge, label } = watch;
  const { host, rig } = binding;
  const listed = await forge.listRequests({ state: "open", label });
  const errors: unknown[] = [];
  for (const number of new Set([...labelledRequests(host, rig.id), ...listed.map((one) => one.number).reverse()])) {
    if (listed.some((one) => one.number === number && isAsQueued(binding, one))) continue;
    try {
      // Read anew, as the list grows old while the requests before this one are fetched.
      await tendLabel(watch, await forge.readRequest(number));
    } catch (error) {
      if (errorCode(error) === "forge_unreachable") throw error;
      if (errorCode(error) === "forge_not_found") forgetLabel(host, rig.id, number);
      errors.push(error);
    }
  }
  return errors;
}

/** Polls one rig until it is removed. A problem is told once for as long as it lasts. */
async function watchRig(host: Host, id: number, signal: AbortSignal, { onNews }: WatchOptions): Promise<void> {
  let [told, watched]: [string[], string | undefined] = [[], undefined];
  let isPaused = false;
  for (let rig = rigById(host, id); rig && !signal.aborted; rig = rigById(host, id)) {
    const { name } = rig;
    const tell = (news: string): void => onNews?.(`${name}: ${news}`);
    let [pauseMs, errors]: [number, unknown[]] = [LOOK_MS, []];
    try {
      const site = await siteAt(host, rig.url);
      if (site?.label && site.label !== watched) tell(`watching ${site.slug} for the label "${site.label}"`);
      watched = site?.label;
      if (site?.label) {
        pauseMs = site.pollMs;
        // Another watcher of this home that has the lock is doing the same work.
        const lock = await acquireLock(host, `labels-${id}`, 0);
        if (lock) {
          try {
            const binding = await bindRegistered(host, id);
            const connection = await connectTo(host, binding.git, site, "poll");
            errors = await poll({ binding, forge: await openForge(connection), label: site.label, tell });
            pauseMs = pollDelay(connection.budget, site.pollMs);
          } finally {
            lock.release();
          }
          if (isPaused) tell("the forge's pause is over");
          isPaused = false;
          await offerToRunHeld(host, id);
        }
        reviveRunner(host, rig);
      }
    } catch (error) {
      errors = [error];
      isPaused ||= error instanceof ForgePaused;
    }
    const problems = errors.map(explain).map(({ message, hint }) => `${name}: ${message} ${hint}`);
    for (const problem of new Set(problems)) if (!told.includes(problem)) host.warn(problem);
    told = problems;
    await rest(pauseMs, signal);
  }
}

/** Queues the labelled requests of every rig whose forge has a `label`, each rig on its own, until `signal` aborts. */
export async function watchLabels(host: Host, signal: AbortSignal, options: WatchOptions = {}): Promise<void> {
  // Each rig rests on the signal, and Node takes more than ten listeners for a leak.
  setMaxListeners(0, signal);
  const watching = new Map<number, Promise<void>>();
  while (!signal.aborted) {
    for (const { id } of allRigs(host).filter(({ id }) => !watching.has(id) && id === (options.rigId ?? id))) {
      const done = watchRig(host, id, signal, options).catch((error: unknown) => host.warn(explain(error).message));
      watching.set(
        id,
        done.finally(() => watching.delete(id)),
      );
    }
    await rest(LOOK_MS, signal);
  }
  await Promise.all(watching.values());
}

export async function requireLabel(host: Host): Promise<void> {
  if ((await loadSettings(host)).forge.some(({ label }) => label)) return;
  const hint = `Add a line such as \`label = "land"\` under [[forge]] in ${host.paths.settings}.`;
  throw refusal("no_label", "No forge has a label that queues requests, so there is nothing to watch.", hint);
}
