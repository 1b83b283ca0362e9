import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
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
import type { Inspections } from "../inspections.ts";
import { type Api, addRoute } from "../route.ts";
import * as schemas from "../schemas.ts";

export function rigRoutes(api: Api, host: Host, inspections: Inspections): void {
  const workerWatch = new WorkerWatch(host);

  /** Waits no longer than `patienceMs` for git or for Temporal. */
  async function refresh(rigs: readonly Rig[], patienceMs: number): Promise<void> {
    const called = Promise.race([workerWatch.refresh(), sleep(patienceMs, undefined, { ref: false })]);
    await Promise.all([inspections.refresh(rigs, patienceMs), called]);
  }

  function describe(rig: Rig, ended: number) {
    const { submissions } = gateStatus(host, rig, ended);
    const found = projectOfRig(host, rig.id);
    const project = found ? { id: found.id, slug: found.slug } : null;
    return { ...rigData(rig), project, ...inspections.of(rig), submissions };
  }

  function runner(): { pid: number } | null {
    const pid = runnerPid(host);
    return pid === undefined ? null : { pid };
  }

  addRoute(api, {
    method: "get",
    path: "/v1/rigs",
    operationId: "listRigs",
    summary: "Every rig with its health, workspaces and queue",
    answer: schemas.rigList,
    async run() {
      await refresh(allRigs(host), 0.7 * SECOND);
      return { rigs: allRigs(host).map((rig) => describe(rig, 5)), runner: runner(), remote: workerWatch.latest };
    },
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}",
    operationId: "readRig",
    summary: "One rig, with its last trials",
    params: z.object({ rig: z.string() }),
    answer: schemas.rigDetail,
    async run({ params }) {
      await refresh([rigNamed(host, params.rig)], 3 * SECOND);
      const rig = rigNamed(host, params.rig);
      const remote = staysHere(host, rig.id) ? null : workerWatch.latest;
      return { ...describe(rig, 30), runner: runner(), remote, trials: timelineOf(host, rig, 60) };
    },
  });
}
