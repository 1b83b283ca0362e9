import { createdRepositories } from "../stand-in/created.ts";
import { gitPathOf, passwordOf } from "../stand-in/git-http.ts";
import { gitHubLimits } from "../stand-in/limits.ts";
import { Reply, router, serve } from "../stand-in/server.ts";
import { answerGraphql } from "./graphql.ts";
import { issueRoutes } from "./issues.ts";
import { pullRoutes } from "./pulls.ts";
import { gitHandler } from "./pushes.ts";
import { ruleRoutes } from "./rules.ts";
import { ACTIONS_APP, scanRoutes } from "./scans.ts";
import { ACCOUNTS, failure, gitHubState, invalid, NOT_FOUND, page, SLUG, userReply } from "./state.ts";
import { gitHubTokens, refusalOf, tokenOf } from "./tokens.ts";

export { tokenOf };

const OLDEST_VERSION = "2022-11-28";

/** Since version 2026-03-10 a request does not name its merge commit. */
const inVersion = (version, answer) =>
  version === OLDEST_VERSION || answer.merge_commit_sha === undefined
    ? answer
    : { ...answer, merge_commit_sha: undefined };

/**
 * A stand-in for GitHub Enterprise Server with one private repository. Replies hold the fields that the adapter reads,
 * in the shapes of GitHub's API description. `interpose(call)` may answer an API call first.
 */
export async function startGitHub(world, files = {}) {
  const state = gitHubState(world, files);
  const belowRepository = {
    "GET ": ({ user }) => ({
      ...state.settings,
      permissions: { admin: ACCOUNTS[user] === "admin", push: ACCOUNTS[user] !== "read", pull: true },
    }),
    "GET /activity": (call) =>
      page(
        call,
        state.activity.filter(({ ref }) => ref === (call.query.ref ?? ref)),
      ),
    ...issueRoutes(state),
    ...pullRoutes(state),
    ...ruleRoutes(state),
    ...scanRoutes(state),
  };
  const created = createdRepositories();
  const create = (owner, body) =>
    created.add(`${owner}/${body.name}`, body, invalid("Repository", "name already exists on this account"));
  const route = router(
    {
      "GET /api/v3/user": ({ user, grant: { scopes } }) =>
        new Reply(200, userReply(user), scopes && { "x-oauth-scopes": scopes.join(", ") }),
      "GET /api/v3/apps/github-actions": () => ({ id: ACTIONS_APP }),
      "POST /api/graphql": (call) => answerGraphql(state, call),
      ...Object.fromEntries(
        Object.entries(belowRepository).map(([key, handler]) => [key.replace(" ", ` /api/v3/repos/${SLUG}`), handler]),
      ),
      "POST /api/v3/user/repos": ({ user, body }) => create(user, body),
      "POST /api/v3/orgs/acme/repos": ({ body }) => create("acme", body),
      "GET /api/v3/repos/*slug": ({ params }) => created.read(params.slug),
      "DELETE /api/v3/repos/*slug": ({ params }) => created.remove(params.slug, new Reply(204)),
    },
    NOT_FOUND,
  );

  const git = gitHandler(state);
  const { grantOf, newToken } = gitHubTokens();

  const { url, calls, limits } = await serve((call) => {
    const path = gitPathOf(call, SLUG);
    if (path) return git(call, path, grantOf(passwordOf(call)));
    if (call.url.pathname.endsWith("/info/refs")) return failure(403, "Permission denied");
    const { authorization } = call.headers;
    if (!authorization)
      return call.url.pathname.includes("/repos/") ? NOT_FOUND : failure(401, "Requires authentication");
    const grant = grantOf(authorization.replace(/^(token|bearer) /i, ""));
    if (!grant) return failure(401, "Bad credentials");
    const version = call.headers["x-github-api-version"] ?? OLDEST_VERSION;
    if (!github.apiVersions.includes(version)) return failure(400, `The version ${version} is not supported.`);
    state.notice();
    const refusal = refusalOf(grant, call.url.pathname.replace(`/api/v3/repos/${SLUG}`, ""));
    return github.interpose(call) ?? refusal ?? inVersion(version, route({ ...call, grant, user: grant.user }));
  }, gitHubLimits());

  /** A call below the repository, as a person would make it. */
  async function api(method, path, body?, as = "owner") {
    const headers = { authorization: `Bearer ${tokenOf(as)}`, "content-type": "application/json" };
    const reply = await fetch(`${url}/api/v3/repos/${SLUG}${path}`, { method, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${await reply.text()}`);
    return JSON.parse(await reply.text());
  }

  const github = Object.assign(state, {
    url,
    calls,
    limits,
    created,
    api,
    slug: SLUG,
    newToken,
    /** As on Enterprise Server 3.19. */
    apiVersions: [OLDEST_VERSION],
    interpose: (_call): Reply | undefined => undefined,
  });
  return github;
}
