import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ASK_FOR_PASSWORD, answerGit } from "../stand-in/git-http.ts";
import { Reply } from "../stand-in/server.ts";
import { ACCOUNTS } from "./state.ts";
import { mayPushWorkflows } from "./tokens.ts";
import { checksOf, hasPassed, parametersOf, rulesFor, whyBlocked } from "./verdict.ts";

/** The rules that depend on what is pushed. Each variable lists branches, or for `ADMITTED` pairs of branch and commit. */
const UPDATE_HOOK = `#!/bin/sh
branch=\${1#refs/heads/} old=$2 new=$3
among() { case " $1 " in *" $2 "*) true ;; *) false ;; esac; }
decline() { echo "$DECLINED_WITH: $1" >&2; exit 1; }
case $new in *[!0]*) ;; *) exit 0 ;; esac
case $old in *[!0]*) range=$old..$new ;; *) range="$new --not --branches" ;; esac
if [ -n "$NO_WORKFLOWS" ]; then
  for file in $(git log --format= --name-only $new --not --branches -- .github/workflows); do
    echo "refusing to allow a Personal Access Token to create or update workflow \\\`$file\\\` without \\\`workflow\\\` scope" >&2
    exit 1
  done
fi
among "$GUARDED" "$branch" && ! among "$ADMITTED" "$branch:$new" && decline "A pull request or a status check is expected."
among "$LINEAR" "$branch" && [ -n "$(git rev-list --merges $range)" ] && decline "This branch must not contain merge commits."
if among "$SIGNED" "$branch"; then
  for commit in $(git rev-list $range); do
    among "$SIGNED_BY_GITHUB" $commit || git verify-commit $commit 2>/dev/null || decline "Commits must have verified signatures."
  done
fi
exit 0
`;

const NEED_A_REQUEST = ["pull_request", "workflows", "code_scanning", "required_deployments"];

/** The commits that may become a guarded branch's tip: those that passed its checks, or a request's that meets its rules. */
function admitted(state, branch, rules) {
  if (rules.some(({ type }) => NEED_A_REQUEST.includes(type))) {
    const open = state.issues.filter((issue) => issue.state === "open" && issue.pull?.target === branch);
    return open.filter((issue) => !whyBlocked(state, issue, rules)).map(({ pull }) => pull.head);
  }
  const reported = [...state.statuses.map(({ sha }) => sha), ...state.runs.map(({ head_sha }) => head_sha)];
  return reported.filter((sha) => checksOf(rules).every((name) => hasPassed(state, sha, name)));
}

export function gitHandler(state) {
  const { repository } = state;
  writeFileSync(join(repository.path, "hooks/update"), UPDATE_HOOK, { mode: 0o755 });
  return async (call, path, grant) => {
    if (!grant) return ASK_FOR_PASSWORD;
    const { user } = grant;
    if (ACCOUNTS[user] === "read" && call.url.href.includes("git-receive-pack")) return new Reply(403);
    const isPush = path === "/git-receive-pack";
    if (isPush) state.notice();
    const kept = isPush ? [...Object.keys(state.protections), ...state.rulesets.map(({ branch }) => branch)] : [];
    const rules = (branch) => rulesFor(state, branch, user, "push");
    const having = (...types) =>
      kept.filter((branch) => types.some((type) => parametersOf(rules(branch), type).length));
    const guarded = having("required_status_checks", ...NEED_A_REQUEST);
    const env = {
      ...repository.env,
      NO_WORKFLOWS: mayPushWorkflows(grant) ? "" : "1",
      GUARDED: guarded.join(" "),
      ADMITTED: guarded.flatMap((name) => admitted(state, name, rules(name)).map((sha) => `${name}:${sha}`)).join(" "),
      LINEAR: having("required_linear_history").join(" "),
      SIGNED: having("required_signatures").join(" "),
      SIGNED_BY_GITHUB: [...state.signedByGitHub].join(" "),
    };
    const closed = [
      ...having("update", "merge_queue"),
      ...kept.filter((name) => rules(name).some((one) => one.isBroken)),
    ];
    const words = "error: GH006: Protected branch update failed";
    const reply = await answerGit({ ...repository, env }, call, path, { user, closed, kept, words });
    state.notice(user);
    return reply;
  };
}
