import { policyIdOf } from "../checks/built-ins.ts";
import { siteOf } from "../forges/site.ts";
import { isAncestor, updateRefs } from "../git/history.ts";
import { refusal } from "../host/errors.ts";
import { inQuotes, shortSha } from "../host/text.ts";
import { requireUnarchived } from "../rigs/archived.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip, latestTip } from "../rigs/canonical.ts";
import { refreshGrants } from "../rigs/environment.ts";
import { database } from "../store/database.ts";
import { summonRunner } from "../store/runner.ts";
import * as store from "../store/submissions.ts";
import { fromError, noPolicy, storeFailure } from "./failure.ts";
import { pinOf } from "./runner/housekeeping.ts";
import { findSource, type Source, type SourceRequest } from "./source.ts";
import { type Submitter, submitterKey } from "./submitter.ts";

const QUEUE_LIMIT = 10_000;

export interface SubmitRequest extends SourceRequest {
  readonly into?: string;
  readonly adoptPolicy?: boolean;
  readonly fresh?: boolean;
  /** For a process in the background, whose variables are not the user's latest. */
  readonly keepsGrants?: boolean;
  /** Absent on the command line, which has every right. */
  readonly submitter?: Submitter;
}

const landedAs = (
  { host }: Binding,
  { kind, rigId, target, head }: store.NewSubmission,
): store.Submission | undefined => (kind === "land" ? store.landedSubmission(host, rigId, target, head) : undefined);

/** Why there is nothing to queue: the work is on the target already, or no policy could judge it. */
async function objection(
  binding: Binding,
  fields: store.NewSubmission,
  tip: string,
): Promise<store.Submission | Error | undefined> {
  const { git } = binding;
  const { kind, target, head, item } = fields;
  const earlier = landedAs(binding, fields);
  const [hasLanded, isEmpty, policy] = await Promise.all([
    earlier?.commit ? isAncestor(git, earlier.commit, tip).catch(() => false) : false,
    kind === "land" && isAncestor(git, head, tip),
    policyIdOf(binding, tip).then((id) => id ?? policyIdOf(binding, head)),
  ]);
  if (hasLanded) return earlier;
  if (isEmpty) {
    const message = `${inQuotes(item)} has no commit that ${target} lacks: ${shortSha(head)} is on it already.`;
    return refusal("nothing_to_land", message, "Commit the work first.");
  }
  if (policy !== undefined) return undefined;
  const { code, summary, hint } = noPolicy(target);
  return refusal(code, summary, hint);
}

const isSameAs =
  (fields: store.NewSubmission) =>
  ({ head, adoptPolicy, request }: store.Submission): boolean =>
    head === fields.head && adoptPolicy === fields.adoptPolicy && request === (fields.request ?? request);

const rivalsOf = ({ host }: Binding, fields: store.NewSubmission): store.Submission[] =>
  fields.kind === "land" ? store.openRivals(host, fields) : [];

/** The same head, queued again, is the same submission. A new head takes the place of its item's held one. */
function enqueue(binding: Binding, fields: store.NewSubmission): store.Submission {
  const { host, rig } = binding;
  requireUnarchived(host, rig.id);
  const open = rivalsOf(binding, fields);
  const same = open.find(isSameAs(fields));
  if (same) {
    store.nudgeHeld(host, same.id);
    return store.submissionById(host, same.id) ?? same;
  }
  if (store.countOpen(host, rig.id) >= QUEUE_LIMIT) {
    const message = `The rig ${rig.name} has ${QUEUE_LIMIT} open submissions, which is the limit.`;
    throw refusal("queue_full", message, "Wait for some to end; `slipway status` shows why they have not.");
  }
  const submission = store.insertSubmission(host, fields);
  const replaced = refusal(
    "replaced",
    `Submission ${submission.id} took its place.`,
    `Run \`slipway wait ${submission.id}\`.`,
  );
  // A client's item is only its branch's name, which a workspace may have too.
  const held = open.filter(({ state, workspaceId }) => state === "held" && workspaceId === fields.workspaceId);
  for (const { id } of held.filter(({ submitter }) => !fields.submitter || submitter === fields.submitter)) {
    store.moveSubmission(host, id, { state: "withdrawn", failure: storeFailure(fromError(replaced)) });
  }
  return submission;
}

const targetOf = ({ rig }: Binding, { workspace }: Source, { into }: SubmitRequest): string =>
  into ?? workspace?.target ?? rig.branch;

/** Queues a commit of the rig. It is pinned: what happens to its branch afterwards changes nothing. */
export async function submitSource(
  binding: Binding,
  source: Source,
  request: SubmitRequest,
): Promise<store.Submission> {
  const { git, host, rig } = binding;
  const { item, head, workspace } = source;
  const { submitter } = request;
  const target = targetOf(binding, source, request);
  const fields: store.NewSubmission = {
    rigId: rig.id,
    kind: request.kind,
    target,
    item,
    head,
    workspaceId: workspace?.id ?? null,
    agent: submitter?.agent ?? workspace?.agent ?? null,
    submitter: submitter ? submitterKey(submitter) : null,
    mayChangePolicy: !submitter || submitter.isMaintainer ? 1 : 0,
    adoptPolicy: request.adoptPolicy ? 1 : 0,
    fresh: request.fresh ? 1 : 0,
    ...source.admission,
  };
  if (submitter && !submitter.isMaintainer) {
    const { changesPolicy } = await import("./changes-policy.ts");
    if (await changesPolicy(binding, fields)) submitter.requireMaintainer("submit a change to slipway.toml");
  }
  if (!request.keepsGrants) await refreshGrants(host, rig);
  const landedBefore = landedAs(binding, fields);
  // An open submission may be on the target already, between its push and the record of it.
  const isOpen = rivalsOf(binding, fields).some(isSameAs(fields));
  const known = target === rig.branch ? await knownTip(binding, target) : undefined;
  // The last known tip is enough to say yes. Only the canonical can say no.
  const mayObject = !isOpen && (!known || (await objection(binding, fields, known)));
  const answer = mayObject && (await objection(binding, fields, await latestTip(binding, target)));
  if (answer instanceof Error) throw answer;
  if (answer) return answer;
  const submission = database(host).transaction(() => {
    const landed = landedAs(binding, fields);
    return landed && landed.id !== landedBefore?.id ? landed : enqueue(binding, fields);
  });
  if (submission.endedAt !== null) return submission;
  summonRunner(host);
  await updateRefs(git, { [pinOf(submission.id)]: head });
  return submission;
}

export async function submit(binding: Binding, request: SubmitRequest): Promise<store.Submission> {
  const source = await findSource(binding, request);
  const site = request.kind === "land" ? await siteOf(binding) : undefined;
  if (!site) return submitSource(binding, source, request);
  const { admitOwnRequest } = await import("./requests/admit.ts");
  const admission = await admitOwnRequest(binding, site, source, targetOf(binding, source, request));
  return submitSource(binding, { ...source, admission }, request);
}
