// Rigs with their health, for a server that is asked often and must answer even while git or Temporal hangs.
import { setTimeout as sleep } from "node:timers/promises";
import { staysHere } from "../../checks/remote/placement.ts";
import { WorkerWatch } from "../../checks/remote/worker-status.ts";
import { gateStatus } from "../../gate/status.ts";
import { timelineOf } from "../../gate/submissions/timeline.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { rigNamed } from "../../rigs/locate.ts";
import { rigData } from "../../rigs/view.ts";
import { runnerPid } from "../../runner-client/summon.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import type { Inspections } from "./inspections.ts";

export function openOverview(host: Host, inspections: Inspections) {
  const workerWatch = new WorkerWatch(host);

  /** Waits no longer than `patienceMs` for git or for Temporal. */
  async function refresh(rigs: readonly Rig[], patienceMs: number): Promise<void> {
    const called = Promise.race([workerWatch.refresh(), sleep(patienceMs, undefined, { ref: false })]);
    await Promise.all([inspections.refresh(rigs, patienceMs), called]);
  }

  function describe(rig: Rig, ended: number) {
    const { tip, stopped, red, audit, reportsBehind, forgePause, submissions } = gateStatus(host, rig, ended);
    const found = projectOfRig(host, rig.id);
    const project = found ? { id: found.id, slug: found.slug } : null;
    const gate = { tip, stopped, red, audit, reportsBehind, forgePause };
    return { ...rigData(rig), ...gate, project, ...inspections.of(rig), submissions };
  }

  function runner(): { pid: number } | null {
    const pid = runnerPid(host);
    return pid === undefined ? null : { pid };
  }

  async function ofAll() {
    await refresh(allRigs(host), 0.7 * SECOND);
    return { rigs: allRigs(host).map((rig) => describe(rig, 5)), runner: runner(), remote: workerWatch.latest };
  }

  async function ofOne(name: string) {
    await refresh([rigNamed(host, name)], 3 * SECOND);
    const rig = rigNamed(host, name);
    const remote = staysHere(host, rig.id) ? null : workerWatch.latest;
    return { ...describe(rig, 30), runner: runner(), remote, trials: timelineOf(host, rig, 60) };
  }

  return { ofAll, ofOne };
}
