import { fitFailure, fromError } from "../gate/submissions/failure.ts";
import { isAncestor, resolveCommit } from "../git/history/history.ts";
import { type MarkedCommit, markedCommits } from "../git/history/trailer-log.ts";
import { refsBelow } from "../git/refs/pins.ts";
import { fault } from "../host/errors.ts";
import { shortSha } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { latestTip } from "../rigs/canonical.ts";
import { queueRelease } from "../store/apps/releases.ts";
import { database } from "../store/database/database.ts";
import { skipIds } from "../store/database/health.ts";
import { linkRevert } from "../store/queue/controls.ts";
import type { Landing, Member } from "../store/queue/landings.ts";
import { moveQuietly, type Submission, submissionById } from "../store/queue/submissions.ts";
import { updateRig } from "../store/repositories/rigs.ts";
import { workspacesOf } from "../store/repositories/workspaces.ts";

/** A generation and its commit, from which the others are counted. */
export interface Anchor {
  readonly generation: number;
  readonly commit: string;
}

/** The commits of each landing. A batch ends with the one that has the tested tree. */
function landingsIn(commits: readonly MarkedCommit[]): MarkedCommit[][] {
  const ends = commits.flatMap(({ tree, trailers }, index) =>
    trailers["Tested-Tree"] === tree || trailers["Rollback-To"] ? [index + 1] : [],
  );
  return ends.map((end, index) => commits.slice(ends[index - 1] ?? 0, end));
}

/** Another machine's landing on the same canonical may bear a number that is taken. */
function recordMember({ host, rig }: Binding, { commit, time, trailers }: MarkedCommit, generation: number): Member[] {
  const { Item: item, Head: head, Agent: agent = null } = trailers;
  const id = Number(trailers.Submission);
  if (!Number.isSafeInteger(id) || !item || !head || submissionById(host, id)) return [];
  const workspaceId =
    workspacesOf(host, rig.id).find((one) => one.item === item && one.createdAt < time + 1000)?.id ?? null;
  const source = { id, rigId: rig.id, kind: "land" as const, target: rig.branch, item, head, agent, workspaceId };
  const lineage = { regenerated: trailers.Regenerated?.replace(/ and \d+ more$/, "").split(", ") };
  const reverts = Number(trailers.Reverts) || null;
  const end = { state: "landed", commit, landedOn: trailers.Onto, generation } as const;
  database(host).insert<Submission>("submissions", { ...source, lineage, reverts, createdAt: time });
  moveQuietly(host, id, end);
  database(host).update<Submission>("submissions", id, { endedAt: time });
  linkRevert(host, id);
  return [{ id, commit }];
}

function recordLanding(binding: Binding, commits: readonly MarkedCommit[], generation: number): Landing {
  const { commit, tree, time, trailers } = commits.at(-1) as MarkedCommit;
  return database(binding.host).insert<Landing>("landings", {
    ...{ rigId: binding.rig.id, target: binding.rig.branch, state: "landed", base: commits[0]?.parent },
    ...{ commit, tree, generation, createdAt: time },
    members: commits.flatMap((each) => recordMember(binding, each, generation)),
    adoptedPolicy: trailers.Policy === "adopted",
    restores: trailers["Rollback-To"] ? Number(trailers["Rollback-To"]) : null,
  });
}

/** Ends each pinned submission that is not known to have landed, so that `wait` has an answer for it. */
async function endPinned({ host, rig, git }: Binding): Promise<void> {
  const branches = await refsBelow(git, "refs/heads/");
  const workspaces = workspacesOf(host, rig.id);
  for (const [name, head] of await refsBelow(git, "refs/slipway/submissions/")) {
    const id = Number(name);
    if (!Number.isSafeInteger(id) || submissionById(host, id)) continue;
    const workspace = workspaces.find(({ branch }) => branches.get(branch) === head);
    const message = `What became of it was lost with the damaged database. Its commit is ${head}.`;
    const failure = fitFailure(
      fromError(fault("record_lost", message, "If it should land, run `slipway land` again.")),
    );
    database(host).insert<Submission>("submissions", {
      ...{ id, rigId: rig.id, kind: "land", head, state: "error", failure, createdAt: Date.now(), endedAt: Date.now() },
      ...{ target: workspace?.target ?? rig.branch, item: workspace?.item ?? shortSha(head) },
      workspaceId: workspace?.id ?? null,
    });
  }
}

/** Records a rig's HEAD, generations and submissions from git, and queues the release of the last generation. */
export async function rebuildHistory(binding: Binding, anchor: Anchor): Promise<void> {
  const { host, rig, git } = binding;
  const tip = await latestTip(binding, rig.branch);
  const head = await resolveCommit(git, `refs/heads/${rig.branch}`);
  if (head && (await isAncestor(git, head, tip))) updateRig(host, rig.id, { head });
  const upToAnchor = landingsIn(await markedCommits(git, anchor.commit));
  const isAnchored = anchor.generation > 0 && upToAnchor.at(-1)?.at(-1)?.commit === anchor.commit;
  const earlier = isAnchored ? upToAnchor.slice(-anchor.generation) : [];
  const later = landingsIn(await markedCommits(git, tip, [anchor.commit]));
  database(host).transaction(() => {
    const first = anchor.generation - earlier.length + 1;
    const last = [...earlier, ...later].map((commits, index) => recordLanding(binding, commits, first + index)).at(-1);
    const generation = anchor.generation + later.length;
    updateRig(host, rig.id, { generation });
    if (generation > 0) queueRelease(host, rig.id, { restores: null, ...anchor, ...last, generation });
  });
  await endPinned(binding);
  for (const table of ["changes", "tasks"])
    skipIds(host, table, [...(await refsBelow(git, `refs/slipway/${table}/`)).keys()]);
}
