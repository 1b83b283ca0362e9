// The forge's rules for a request, as they are applied when it is queued.
import { ForgePaused } from "../../forges/errors.ts";
import type { Forge, Readiness, Request } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import type { Site } from "../../forges/site.ts";
import { explain, type SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { askTip } from "../../rigs/canonical.ts";
import { loadSettings } from "../../settings/settings.ts";
import { headsOf } from "../../store/queue/lineage.ts";
import { lastOfRequest } from "../../store/queue/reports.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import type { Admission, Source } from "../submissions/source.ts";
import * as cards from "./cards.ts";
import { fitToRules } from "./fit.ts";

/** The required checks that have not passed, or why the request may not land. */
export async function examine(
  forge: Forge,
  request: Request,
  label: string | null,
  movedFrom?: string,
  byMerge?: boolean,
): Promise<Readiness["checks"] | SlipwayError> {
  if (request.state !== "open") return cards.notOpen(request, label);
  if (request.draft) return cards.isDraft(request.number, label);
  const { unapproved, blocked, checks } = await forge.readiness(request, movedFrom, byMerge);
  if (unapproved !== undefined) return cards.unapproved(request.number, unapproved, label, movedFrom !== undefined);
  if (blocked !== undefined) return cards.blocked(request.number, blocked, label);
  return checks.filter(({ state }) => state !== "success");
}

/** A required check that has failed is no refusal: the queue ends the submission with it. */
export async function admit(forge: Forge, request: Request, label: string | null): Promise<Admission> {
  const checks = await examine(forge, request, label);
  if (checks instanceof Error) throw checks;
  return { request: request.number, label, awaiting: cards.awaitedChecks(checks.map(({ name }) => name)) };
}

/** The request's last submission, if the request is at that one's head, or where the gate moved it from there. */
export function submittedAs({ host, rig }: Binding, { number, head }: Request): Submission | undefined {
  const last = lastOfRequest(host, rig.id, number);
  return last && headsOf(last).includes(head) ? last : undefined;
}

/** Work that was never proposed lands without the forge's API, unless only a request can land. */
async function requestsOf(binding: Binding, site: Site, { item, workspace }: Source): Promise<Request[]> {
  const branch = workspace?.branch ?? item;
  const list = async (): Promise<Request[]> => (await requireForge(binding)).listRequests({ state: "open", branch });
  if (workspace?.request) {
    const proposed = await (await requireForge(binding)).readRequest(workspace.request);
    return proposed.state === "open" ? [proposed] : list();
  }
  if (site.landing === "merge") return list();
  const { forge: named } = await loadSettings(binding.host);
  if (!named.some(({ url }) => new URL(url).host === new URL(site.url).host)) return [];
  return list().catch(async (error: unknown) => {
    if (error instanceof ForgePaused) {
      // Only a branch that was pushed can have a request, and a pause is no reason to pass by its rules.
      if (await askTip(binding, branch)) throw error;
      return [];
    }
    binding.host.warn(`This is submitted without a request, as none could be looked for. ${explain(error).message}`);
    return [];
  });
}

/** For a plain `land`: the open request that has this very head and target, if there is one. */
export async function admitOwnRequest(
  binding: Binding,
  site: Site,
  source: Source,
  target: string,
  adoptPolicy: boolean | undefined,
): Promise<Admission | undefined> {
  const requests = await requestsOf(binding, site, source);
  const { head } = source;
  const own = requests.find(
    (request) => request.target === target && (request.head === head || submittedAs(binding, request)?.head === head),
  );
  if (own) {
    const forge = await requireForge(binding);
    const admission = await admit(forge, own, null);
    const moves = own.head === head ? undefined : submittedAs(binding, own)?.lineage.moves;
    return { ...admission, lineage: { moves, ...(await fitToRules(binding, forge, own, { head, adoptPolicy })) } };
  }
  if (site.landing === "merge") throw cards.needsRequest(source.item, source.workspace !== undefined);
  return undefined;
}
