import { Reply } from "../stand-in/server.ts";
import { ACCOUNTS, failure, invalid, mustWrite, NOT_FOUND, page, userReply } from "./state.ts";
import { rulesOf } from "./verdict.ts";

export function ruleRoutes(state) {
  const { repository } = state;
  return {
    "GET /branches/:branch/protection": ({ params, user }) => {
      if (ACCOUNTS[user] !== "admin") return NOT_FOUND;
      if (!state.protections[params.branch]) return failure(404, "Branch not protected");
      // REST leaves out the required deployments.
      return { ...state.protections[params.branch], deployments: undefined };
    },
    "GET /branches/:branch": ({ params: { branch } }) => {
      const sha = repository.branches()[branch];
      if (!sha) return failure(404, "Branch not found");
      const classic = state.protections[branch];
      const { strict: _, ...checks } = classic?.required_status_checks ?? {};
      const level = classic?.enforce_admins?.enabled ? "everyone" : "non_admins";
      return {
        name: branch,
        commit: { sha },
        protected: Boolean(classic) || state.rulesetsOf(branch).length > 0,
        protection: {
          enabled: Boolean(classic),
          required_status_checks: {
            enforcement_level: checks.contexts ? level : "off",
            contexts: [],
            checks: [],
            ...checks,
          },
        },
      };
    },
    "GET /rules/branches/:branch": (call) => page(call, rulesOf(state.rulesetsOf(call.params.branch))),
    "GET /rulesets/:id": ({ params, user }) => {
      const ruleset = state.rulesets.find(({ id }) => id === Number(params.id));
      return ruleset ? { id: ruleset.id, current_user_can_bypass: ruleset.bypass?.[user] ?? "never" } : NOT_FOUND;
    },
    "GET /collaborators/:login/permission": (call) => {
      mustWrite(call);
      return ACCOUNTS[call.params.login] ? { permission: ACCOUNTS[call.params.login] } : NOT_FOUND;
    },
    "POST /statuses/:sha": (call) => {
      mustWrite(call);
      const { sha } = call.params;
      const { context = "default", description = null, state: result } = call.body;
      if (!repository.hasCommit(sha)) return failure(422, `No commit found for SHA: ${sha}`);
      if (!["error", "failure", "pending", "success"].includes(result))
        return invalid("Status", "state is not included in the list");
      if (description?.length > 140) return invalid("Status", "description is too long (maximum is 140 characters)");
      if (/[\u{10000}-\u{10ffff}]/u.test(description))
        return invalid("Status", "description doesn't accept 4-byte Unicode");
      const status = { context, description, state: result, creator: userReply(call.user) };
      state.statuses.unshift({ ...status, sha });
      return new Reply(201, status);
    },
    "GET /commits/:sha/statuses": (call) =>
      page(
        call,
        state.statuses.filter(({ sha }) => sha === call.params.sha).map(({ sha: _, ...status }) => status),
      ),
    "GET /commits/:sha/check-runs": (call) => {
      const runs = state.runs.filter((run) => run.head_sha === call.params.sha);
      return page(call, runs, (check_runs) => ({ total_count: runs.length, check_runs }));
    },
  };
}
