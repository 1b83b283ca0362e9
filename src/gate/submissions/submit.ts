import { policyIdOf } from "../../checks/policy/policy-of.ts";
import { siteOf } from "../../forges/site.ts";
import { contains, prepareRefUpdate, updateRefs } from "../../git/history/history.ts";
import { ignore } from "../../host/debug.ts";
import { refusal } from "../../host/errors.ts";
import { inQuotes, shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip, latestTip } from "../../rigs/canonical.ts";
import { refreshGrants } from "../../rigs/environment.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { database } from "../../store/database/database.ts";
import * as store from "../../store/queue/submissions.ts";
import { type Examined, examine, type Sample } from "../../workspaces/own-work/examine.ts";
import { takenOffTarget } from "../../workspaces/own-work/objections.ts";
import { isEmpty } from "../../workspaces/own-work/own-work.ts";
import { enqueue, openAs, type Queuing, replacedBy, withdrawReplaced } from "./enqueue.ts";
import { noPolicy } from "./failure.ts";
import { pinOf } from "./housekeeping.ts";
import { findSource, type Source, type SourceRequest } from "./source.ts";
import { type Submitter, submitterKey } from "./submitter.ts";

export interface SubmitRequest extends SourceRequest {
  readonly into?: string;
  readonly adoptPolicy?: boolean;
  readonly again?: boolean;
  readonly fresh?: boolean;
  /** Without it, a new submission is normal, and one that is open stays as it is. */
  readonly priority?: store.Priority;
  readonly reverts?: number;
  /** For work that a person must approve, or has. */
  readonly review?: Pick<store.Submission, "isReviewed" | "approval">;
  /** For a process in the background, whose variables are not the user's latest. */
  readonly keepsGrants?: boolean;
  /** Absent on the command line, which has every right. */
  readonly submitter?: Submitter;
}

const landedAs = (
  { host }: Binding,
  { kind, rigId, target, head }: store.NewSubmission,
): store.Submission | undefined => (kind === "land" ? store.landedSubmission(host, rigId, target, head) : undefined);

interface Assessment extends Examined {
  /** Why there is nothing to queue: the work is on the target already, or cannot land as it is. */
  readonly answer?: store.Submission | Error;
}

async function assess(binding: Binding, fields: store.NewSubmission, sample: Sample, tip: string): Promise<Assessment> {
  const { kind, target, head, item } = fields;
  const [examined, policy] = await Promise.all([
    examine(binding, sample, tip),
    policyIdOf(binding, tip).then((id) => id ?? policyIdOf(binding, head)),
  ]);
  const { work, own } = examined;
  if (kind === "land" && own.objection) return { ...examined, answer: own.objection };
  if (kind === "land" && isEmpty(own)) {
    const earlier = landedAs(binding, fields);
    if (earlier?.commit && (await contains(binding.git, tip, earlier.commit))) return { ...examined, answer: earlier };
    const message = `${inQuotes(item)} has no commit that ${target} lacks: ${shortSha(head)} is on it already.`;
    const nothing = refusal("nothing_to_land", message, "Commit the work first.");
    return { ...examined, answer: own.purged.includes(head) ? takenOffTarget(work) : nothing };
  }
  if (policy !== undefined) return examined;
  const { code, summary, hint } = noPolicy(target);
  return { ...examined, answer: refusal(code, summary, hint) };
}

async function assessOnKnownTip(
  binding: Binding,
  fields: store.NewSubmission,
  sample: Sample,
): Promise<Assessment | undefined> {
  const known = fields.target === binding.rig.branch ? await knownTip(binding, fields.target) : undefined;
  return known ? assess(binding, fields, sample, known) : undefined;
}

/** The source as its scan found it. */
const scanned = async ({ scan, ...source }: Source): Promise<Source> => ({
  ...source,
  head: (await scan) ?? source.head,
});

const targetOf = ({ rig }: Binding, { workspace }: Source, { into }: SubmitRequest): string =>
  into ?? workspace?.target ?? rig.branch;

/** Queues a commit of the rig. It is pinned: what happens to its branch afterwards changes nothing. */
export async function submitSource(
  binding: Binding,
  source: Source,
  request: SubmitRequest,
): Promise<store.Submission> {
  const { git, host, rig } = binding;
  const { item, head, workspace, origin } = source;
  const { submitter, again, priority, reverts = null } = request;
  const target = targetOf(binding, source, request);
  const given: store.NewSubmission = {
    rigId: rig.id,
    kind: request.kind,
    target,
    item,
    head,
    workspaceId: workspace?.id ?? null,
    agent: submitter?.agent ?? workspace?.agent ?? null,
    submitter: submitter ? submitterKey(submitter) : null,
    mayChangePolicy: !submitter || submitter.isMaintainer,
    adoptPolicy: request.adoptPolicy ?? false,
    fresh: request.fresh ?? false,
    reverts,
    ...(priority && { priority }),
    ...request.review,
    ...source.admission,
  };
  const landedBefore = landedAs(binding, given);
  // An open submission may be on the target already, between its push and the record of it.
  const wasOpen = openAs(binding, given) !== undefined;
  const sample = { item, target, head, workspace, origin, again };
  const assessing = assessOnKnownTip(binding, given, sample);
  assessing.catch(ignore("the scan's refusal comes first"));
  const found = await scanned(source);
  if (found.head !== head) return submitSource(binding, found, request);
  // The last known tip is enough to say yes. Only the canonical can say no, or that commits were purged.
  const first = await assessing;
  const { work, own, answer } =
    first && !first.answer && !first.own.purged[0]
      ? first
      : await assess(binding, given, sample, await latestTip(binding, target));
  if (answer instanceof Error && !wasOpen) throw answer;
  const includes = own.includes.map((parent) => parent.item);
  const fields = { ...given, lineage: { ...work.lineage, ...given.lineage, bases: own.bases }, includes };
  if (submitter && !submitter.isMaintainer) {
    const { changesPolicy } = await import("./changes-policy.ts");
    if (await changesPolicy(binding, fields)) submitter.requireMaintainer("submit a change to slipway.toml");
  }
  if (!request.keepsGrants) await refreshGrants(host, rig);
  const queuing: Queuing = { fields, submitter, replaced: await replacedBy(binding, fields, work.lineage) };
  if (answer && !(answer instanceof Error) && !wasOpen) return withdrawReplaced(binding, queuing.replaced, answer);
  if (own.purged.length > 0 && request.kind === "land")
    host.warn(`It is built on commits that a force push took off ${target}. Those stay out.`);
  const id = store.reserveSubmissionId(host);
  await updateRefs(git, { [pinOf(id)]: head });
  let submission: store.Submission | undefined;
  try {
    submission = database(host).transaction(() => {
      const landed = landedAs(binding, fields);
      return landed && landed.id !== landedBefore?.id ? landed : enqueue(binding, id, queuing);
    });
  } finally {
    if (submission?.id !== id) await updateRefs(git, { [pinOf(id)]: null });
  }
  if (submission.endedAt === null) summonRunner(host);
  return submission;
}

export async function submit(binding: Binding, request: SubmitRequest): Promise<store.Submission> {
  const early = await findSource(binding, request);
  const site = request.kind === "land" ? await siteOf(binding) : undefined;
  if (!site) {
    const dismiss = early.scan && prepareRefUpdate(binding.git);
    return submitSource(binding, early, request).finally(dismiss);
  }
  const source = await scanned(early);
  const { admitOwnRequest } = await import("../requests/admit.ts");
  const admission = await admitOwnRequest(
    binding,
    site,
    source,
    targetOf(binding, source, request),
    request.adoptPolicy,
  );
  return submitSource(binding, { ...source, admission }, request);
}
