// What the token cannot do that a branch's rules need.
import type { Api } from "./api.ts";
import { requiredChecks, seesCheckRuns } from "./checks.ts";
import { has, type Protection } from "./protection.ts";

/** As sentences: what stops every request, and what stops some. */
export async function tokenLacks(api: Api, branch: string, { repository, rules }: Protection) {
  const hasChecks = requiredChecks(rules).length > 0;
  const needsJobs = hasChecks && !seesCheckRuns(api, repository);
  const reads = [
    [hasChecks, "commit statuses", `commits/${encodeURIComponent(branch)}/statuses`],
    [needsJobs || has(rules, "workflows"), "workflow runs", "actions/runs"],
    [has(rules, "code_scanning"), "code scanning results", "code-scanning/analyses"],
    [has(rules, "required_deployments"), "deployments", "deployments"],
  ] as const;
  const always: string[] = [];
  for (const [isNeeded, what, path] of reads) {
    const reply = isNeeded && (await api.attempt("GET", path, { per_page: 1 }));
    if (reply && !reply.ok && reply.status === 403)
      always.push(`The token cannot read the ${what} that ${branch} requires: ${reply.words}.`);
  }
  const sometimes: string[] = [];
  if (needsJobs) {
    sometimes.push(
      "A fine-grained token cannot read check runs, so Slipway sees only statuses and Actions jobs. For another app's required check, use a classic token.",
    );
  }
  // Only a classic token tells its scopes.
  const account = await api.attempt("GET", "/user");
  const scopes = account.ok ? account.scopes : undefined;
  if (scopes && !scopes.includes("workflow"))
    sometimes.push("The token lacks the scope `workflow`, so GitHub refuses a change to .github/workflows from it.");
  return { always, sometimes };
}
