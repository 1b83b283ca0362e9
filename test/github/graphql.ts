import { gitHubGlance } from "../stand-in/glances.ts";
import { ACCOUNTS } from "./state.ts";
import { reviewDecision, rulesFor } from "./verdict.ts";

let engine: ReturnType<typeof loadEngine>;

/** On first use, since the schema is 6 MB. */
async function loadEngine() {
  const [{ buildClientSchema, graphql }, published] = await Promise.all([
    import("graphql"),
    import("@octokit/graphql-schema"),
  ]);
  return { graphql, schema: buildClientSchema(published.schema.json as never, { assumeValid: true }) };
}

function connection(items, { first, after = "0" }) {
  if (!(first >= 1 && first <= 100)) throw new Error("You must provide a `first` value between 1 and 100.");
  const end = Number(after) + first;
  return { nodes: items.slice(Number(after), end), pageInfo: { hasNextPage: end < items.length, endCursor: `${end}` } };
}

function baseRef(state, target, user) {
  const classic = state.protections[target];
  const rules = rulesFor({ ...state, rulesetsOf: () => [] }, target, user);
  const has = (type) => rules.some((rule) => rule.type === type);
  return {
    branchProtectionRule() {
      if (ACCOUNTS[user] !== "admin") throw new Error("Resource not accessible by personal access token");
      return classic && { requiredDeploymentEnvironments: classic.deployments ?? [] };
    },
    refUpdateRule: classic && {
      requiresConversationResolution: has("required_review_thread_resolution"),
      requiresLinearHistory: has("required_linear_history"),
      requiresSignatures: has("required_signatures"),
    },
  };
}

function pullRequest(state, issue, user) {
  const { pull } = issue;
  const isAwaited = pull.codeOwner && pull.reviews.every((review) => review.user.login !== pull.codeOwner);
  return {
    reviewDecision: () => reviewDecision(state, issue),
    reviewThreads: (page) => connection(pull.threads, page),
    reviewRequests: (page) => connection(isAwaited ? [{ asCodeOwner: true }] : [], page),
    baseRef: () => baseRef(state, pull.target, user),
  };
}

/** Validates and runs each operation against the schema that GitHub publishes. */
export async function answerGraphql(state, { body: { query, variables }, user, grant }) {
  engine ??= loadEngine();
  const { graphql, schema } = await engine;
  const setDraft =
    (draft) =>
    ({ input }) => {
      state.pull(input.pullRequestId.replace("PR_", "")).pull.draft = draft;
      return {};
    };
  const rootValue = {
    repository: {
      pullRequest: ({ number }) => ({
        ...pullRequest(state, state.pull(number), user),
        ...gitHubGlance(state, state.pull(number), grant),
      }),
      ref: ({ qualifiedName }) => baseRef(state, qualifiedName.replace("refs/heads/", ""), user),
    },
    convertPullRequestToDraft: setDraft(true),
    markPullRequestReadyForReview: setDraft(false),
  };
  return graphql({ schema, source: query, variableValues: variables, rootValue });
}
