import { setTimeout as sleep } from "node:timers/promises";
import { runnerKeeper } from "../gate/submissions/wait.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { summonRunner } from "../runner-client/summon.ts";
import { changeById, dueChanges } from "../store/apps/changes.ts";
import { type ChangeView, changeView } from "./view.ts";

export interface ChangeWaitOptions {
  /** Called at every look, about ten times a second. */
  readonly onProgress?: (change: ChangeView) => void;
  /** Gives the change as it is then. */
  readonly signal?: AbortSignal;
}

/** Waits until a change has ended or needs a person, and resumes one that was stopped. Killing a waiter disturbs nothing. */
export async function waitForChange(host: Host, id: number, options: ChangeWaitOptions = {}): Promise<ChangeView> {
  const keepRunner = runnerKeeper(host, `Change ${id} goes on with the next command that needs the runner.`);
  if (dueChanges(host).some((due) => due.id === id)) summonRunner(host);
  for (; ; await sleep(100)) {
    const change = changeById(host, id);
    if (!change) throw refusal("unknown_rig", "The change's rig was removed.", "Register it again.");
    const view = changeView(host, change);
    options.onProgress?.(view);
    if (change.endedAt !== null || view.awaiting || options.signal?.aborted) return view;
    keepRunner();
  }
}
