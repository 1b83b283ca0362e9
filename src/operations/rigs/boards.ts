// What the dashboard's first screens show. Their size and cost do not grow with a rig's history, queue or workspaces.
import { staysHere } from "../../checks/remote/placement.ts";
import { WorkerWatch } from "../../checks/remote/worker-status.ts";
import { gateSummary, statusRows } from "../../gate/status.ts";
import { timelineOf } from "../../gate/submissions/timeline.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { rigNamed } from "../../rigs/locate.ts";
import { awaitedOf, openChangesOf } from "../../store/apps/changes.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import { type BoardPart, countIn, firstIn, newestSubmissions } from "../../store/queue/board.ts";
import { lastEnded, lastSubmissionOf, outlinesOf } from "../../store/queue/submissions.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { hookProblemsOf } from "../gate/status.ts";
import { atMost, type Inspections } from "./inspections.ts";
import { watchTips } from "./tip-watch.ts";

const MOST_IN_PART = 100;
const MOST_OVERLAPS = 10;
/** How many ended submissions and new workspaces are listed. */
const LATEST = 10;
const TRIALS = 20;
/** An event follows when git's answer comes later. */
const PATIENCE_MS = SECOND / 4;

const reviewsOf = (host: Host, rig: Rig) =>
  openChangesOf(host, rig.id).flatMap((change) => {
    const awaiting = awaitedOf(host, change);
    return awaiting ? { id: change.id, title: change.title ?? change.goal, awaiting, held: change.submissionId } : [];
  });

/** `health` leaves the workspaces out, which cost a git process each. `whole` is asked only for their own list. */
export function openBoards(host: Host, health: Inspections, whole: Inspections) {
  const workerWatch = new WorkerWatch(host);
  const askForTip = watchTips(host);

  function summaryOf(rig: Rig) {
    const { rig: name, ...gate } = gateSummary(host, rig);
    const project = projectOfRig(host, rig.id);
    const count = (part: BoardPart): number => countIn(host, rig.id, part);
    return {
      name,
      ...gate,
      ...health.problemsOf(rig),
      identity: rig.identity,
      hosted: rig.hosted,
      project: project ? { id: project.id, slug: project.slug } : null,
      remote: staysHere(host, rig.id) ? null : workerWatch.latest,
      reviews: reviewsOf(host, rig),
      counts: {
        approvals: count("approvals"),
        blocked: count("blocked"),
        unmended: count("unmended"),
        running: count("running"),
        waiting: count("waiting"),
        workspaces: workspacesOf(host, rig.id).length,
      },
    };
  }

  /** A workspace's last submission may be only a check. */
  function withKind(last: { id: number } | null) {
    const [found] = last ? outlinesOf(host, [last.id]) : [];
    return found ? { id: found.id, state: found.state, kind: found.kind } : null;
  }

  const refresh = (rigs: readonly Rig[]) =>
    Promise.all([health.refresh(rigs, PATIENCE_MS), atMost(PATIENCE_MS, workerWatch.refresh())]);

  async function ofAll() {
    await refresh(allRigs(host));
    const [rigs, newest] = [allRigs(host), newestSubmissions(host, LATEST)];
    const latest = rigs.flatMap((rig) => {
      const own = newest.filter(({ rigId }) => rigId === rig.id);
      return statusRows(host, rig, own).map((row) => ({ ...row, rig: rig.name }));
    });
    return { rigs: rigs.map(summaryOf), latest: latest.sort((a, b) => b.id - a.id) };
  }

  async function ofOne(name: string) {
    askForTip(rigNamed(host, name));
    const hookProblems = await hookProblemsOf(host, rigNamed(host, name).id);
    await refresh([rigNamed(host, name)]);
    const rig = rigNamed(host, name);
    const list = (part: BoardPart) => statusRows(host, rig, firstIn(host, rig.id, part, MOST_IN_PART));
    return {
      ...summaryOf(rig),
      hookProblems,
      approvals: list("approvals"),
      blocked: list("blocked"),
      unmended: list("unmended"),
      running: list("running"),
      waiting: list("waiting"),
      ended: statusRows(host, rig, lastEnded(host, rig.id, LATEST).reverse()),
      trials: timelineOf(host, rig, TRIALS),
      workspaces: workspacesOf(host, rig.id)
        .slice(-LATEST)
        .reverse()
        .map(({ id, item, agent }) => ({ item, agent, submission: withKind(lastSubmissionOf(host, id)) })),
    };
  }

  async function workspacesIn(name: string) {
    await whole.refresh([rigNamed(host, name)], PATIENCE_MS);
    const { workspaces, inspectedAt } = whole.of(rigNamed(host, name));
    return {
      inspectedAt,
      mayBeStale: whole.mayBeStale(rigNamed(host, name)),
      workspaces: workspaces.map(({ overlaps = [], ...workspace }) => ({
        ...workspace,
        submission: withKind(workspace.submission),
        overlaps: overlaps.slice(0, MOST_OVERLAPS),
        overlapCount: overlaps.length,
      })),
    };
  }

  return { ofAll, ofOne, workspacesIn };
}
