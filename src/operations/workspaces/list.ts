import { type ListedWorkspace, listKept, listWorkspaces } from "../../workspaces/list.ts";
import type { RequestView } from "../../workspaces/requests/offer.ts";
import type { Context } from "../context.ts";

export interface ListInput {
  readonly fetch?: boolean;
  readonly requests?: boolean;
  readonly overlaps?: boolean;
}

export type Listed = ListedWorkspace & { readonly request?: RequestView | null };

export async function list(context: Context, input: ListInput): Promise<{ workspaces: Listed[] }> {
  const { fetch, requests, overlaps } = input;
  const binding = await context.bind();
  // Only this needs the forges' clients.
  const states = requests && (await (await import("../../workspaces/requests/states.ts")).requestStates(binding));
  const workspaces = await listWorkspaces(binding, { fetch, overlaps });
  return { workspaces: workspaces.map((one) => (states ? { ...one, request: states.get(one.item) ?? null } : one)) };
}

export const kept = async (context: Context) => ({ kept: listKept(await context.bind()) });
