// GitLab's merge checks. A push passes by all of them, so the gate must read each one itself.
import { fault } from "../../host/errors.ts";
import { forgeWords } from "../errors.ts";
import type { Client } from "./client.ts";

const QUERY = `query MergeChecks($path: ID!, $iid: String!) {
  project(fullPath: $path) { mergeRequest(iid: $iid) { diffHeadSha mergeabilityChecks { identifier status } } }
}`;

interface Answer {
  readonly project: {
    readonly mergeRequest: {
      readonly diffHeadSha: string;
      readonly mergeabilityChecks: readonly { readonly identifier: string; readonly status: string }[];
    } | null;
  } | null;
}

export interface MergeCheck {
  /** As in `detailed_merge_status`. */
  readonly name: string;
  readonly state: "met" | "checking" | "unmet";
}

const STATES: Readonly<Record<string, MergeCheck["state"]>> = {
  SUCCESS: "met",
  WARNING: "met",
  INACTIVE: "met",
  CHECKING: "checking",
};

/** All of them, which only GraphQL tells. Undefined if the head is no longer `head`. */
export async function mergeChecks(
  { graphql, slug }: Client,
  number: number,
  head: string,
): Promise<MergeCheck[] | undefined> {
  const { data, errors } = await graphql<Answer>(QUERY, { path: slug, iid: String(number) });
  const request = data?.project?.mergeRequest;
  if (!request || errors?.length) {
    const words = forgeWords(errors?.[0]?.message ?? "it does not show the request");
    throw fault(
      "forge_unreachable",
      `GitLab did not list the merge checks of request ${number}: ${words}.`,
      'Nothing is lost. If it lasts, check that the token has the scope "api", and that GitLab is version 18 or later.',
    );
  }
  if (request.diffHeadSha !== head) return undefined;
  return request.mergeabilityChecks.map(({ identifier, status }) => ({
    name: identifier.toLowerCase(),
    state: STATES[status] ?? "unmet",
  }));
}
