// Gitea, and Forgejo, which kept its API.

import { clip } from "../../host/values/text.ts";
import type { Connection } from "../connection.ts";
import { type Forge, STATUS_NAME } from "../forge.ts";
import { once } from "../once.ts";
import { ownedRepository } from "../repositories.ts";
import { createApi } from "./api.ts";
import { branchRules } from "./branch-rules.ts";
import { issueCalls } from "./issues.ts";
import { concludeRequest, fastForward, merge } from "./merging.ts";
import { readiness } from "./readiness.ts";
import { repositoryCalls } from "./repository.ts";
import { requestCalls } from "./requests.ts";

export function createGitea(connection: Connection): Forge {
  const api = createApi(connection);
  const issues = issueCalls(api);
  return {
    kind: "gitea",
    slug: connection.site.slug,
    ...issues,
    ...ownedRepository(connection.site, { account: issues.account, ...repositoryCalls(api) }),
    ...requestCalls(api),
    readiness: (request, movedFrom) => readiness(api, request, movedFrom),
    branchRules: (branch) => branchRules(api, branch),
    merge: (number, call) => merge(api, number, call),
    fastForward: (number, head) => fastForward(api, number, head),
    concludeRequest: (number, commit) => concludeRequest(api, number, commit),
    async setStatus(sha, { state, description }) {
      const options = {
        ...api.at({ sha }),
        body: {
          state: state === "withdrawn" ? "error" : state,
          context: STATUS_NAME,
          description: clip(description, 255),
        },
      };
      const post = () => api.client.POST("/repos/{owner}/{repo}/statuses/{sha}", options);
      // Gitea answers 500 for a commit that it lacks, which no retry mends.
      async function refuseUnknown(): Promise<undefined> {
        await api.take(
          `find commit ${sha}`,
          api.client.GET("/repos/{owner}/{repo}/git/commits/{sha}", api.at({ sha })),
        );
      }
      await api.take("post a commit status", once(post, refuseUnknown));
    },
  };
}
