import { requireForge } from "../../forges/open.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { errorCode } from "../../host/errors.ts";
import { inQuotes } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { type RequestView, requestView } from "./offer.ts";

const CALLS_AT_ONCE = 4;

/** Each item's request: the open one of its branch, however it was opened, or else the one that `propose` recorded. */
export async function requestStates(binding: Binding): Promise<Map<string, RequestView>> {
  const forge = await requireForge(binding);
  const open = (await forge.listRequests({ state: "open" })).filter(({ fromFork }) => !fromFork);
  const found = await mapLimited(workspacesOf(binding.host, binding.rig.id), CALLS_AT_ONCE, async (workspace) => {
    const { item, branch, request: recorded } = workspace;
    try {
      const current = open.find(({ number }) => number === recorded) ?? open.find((one) => one.branch === branch);
      const request = current ?? (recorded ? await forge.readRequest(recorded) : undefined);
      return request ? [[item, requestView(request)] as const] : [];
    } catch (error) {
      if (errorCode(error) !== "forge_not_found") throw error;
      binding.host.warn(`The request #${recorded} of ${inQuotes(item)} is gone from the forge.`);
      return [];
    }
  });
  return new Map(found.flat());
}
