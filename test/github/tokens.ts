import { Reply } from "../stand-in/server.ts";
import { ACCOUNTS } from "./state.ts";

/** A classic token with the scopes `repo` and `workflow`. */
export const tokenOf = (user) => `token-of-${user}`;

/** What a fine-grained token needs for a path below the repository; any one of a row will do. None can have `checks`. */
const PERMISSIONS: [RegExp, ...string[]][] = [
  [/\/check-runs$/, "checks"],
  [/\/statuses/, "statuses"],
  [/^\/actions/, "actions"],
  [/^\/code-scanning/, "security_events"],
  [/^\/deployments/, "deployments"],
  [/\/protection$/, "administration"],
  [/^\/(branches|commits|compare|activity)|\/merge$/, "contents"],
  [/^\/pulls/, "pull_requests"],
  [/^\/issues$/, "issues"],
  [/^\/issues/, "issues", "pull_requests"],
];

export function gitHubTokens() {
  const grants = new Map(Object.keys(ACCOUNTS).map((user) => [tokenOf(user), { user, scopes: ["repo", "workflow"] }]));
  return {
    grantOf: (token) => grants.get(token),
    /** With `scopes` a classic token, with `permissions` a fine-grained one. */
    newToken(user, rights) {
      const token = `${rights.scopes ? "ghp" : "github_pat"}_${grants.size}`;
      grants.set(token, { user, ...rights });
      return token;
    },
  };
}

export const mayPushWorkflows = ({ scopes, permissions }: Record<string, string[] | string>) =>
  scopes?.includes("workflow") ?? permissions.includes("workflows");

export function refusalOf(grant, path) {
  const [, ...accepted] = PERMISSIONS.find(([pattern]) => pattern.test(path)) ?? [];
  if (grant.scopes || accepted.length === 0 || accepted.some((name) => grant.permissions.includes(name))) return;
  const headers = { "x-accepted-github-permissions": accepted.map((name) => `${name}=read`).join("; ") };
  return new Reply(403, { message: "Resource not accessible by personal access token" }, headers);
}
