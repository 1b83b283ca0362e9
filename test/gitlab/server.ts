import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createdRepositories } from "../stand-in/created.ts";
import { ASK_FOR_PASSWORD, answerGit, gitPathOf, passwordOf } from "../stand-in/git-http.ts";
import { gitLabGlance } from "../stand-in/glances.ts";
import { gitLabLimits } from "../stand-in/limits.ts";
import { Reply, router, serve } from "../stand-in/server.ts";
import { gitLabApi } from "./api.ts";
import { FORK_ID, failure, PROJECT_ID, tokenOf, USERS } from "./names.ts";
import { createProject } from "./project.ts";

const WEAK_TOKEN = new Reply(403, {
  error: "insufficient_scope",
  error_description: "The request requires higher privileges than provided by the access token.",
  scope: "api read_api",
});
/** The push rule binds every branch, but only for commits that are new to the project. */
const REJECT_UNSIGNED = `for commit in $(git rev-list --ignore-missing "$3" --not --all); do
  git cat-file commit "$commit" | grep -q '^gpgsig ' || { echo "GitLab: Commit must be signed with a GPG key" >&2; exit 1; }
done`;
const userWith = (token) => USERS.find(({ username }) => tokenOf(username) === token);

/** A stand-in for GitLab on loopback, with one private project in a nested group. */
export async function startGitLab(world, files = {}) {
  const slug = "acme/retail/shop";
  const project = createProject(world, files);
  const api = gitLabApi(project, slug);
  const names = [encodeURIComponent(slug), String(PROJECT_ID), String(FORK_ID)];

  const created = createdRepositories();
  const namespaces = ["acme", "acme/retail", ...USERS.map(({ username }) => username)];
  const creation = router(
    {
      "GET /api/v4/namespaces/:path": ({ params: { path } }) =>
        namespaces.includes(path) ? { id: namespaces.indexOf(path) + 1 } : failure(404, "404 Namespace Not Found"),
      "POST /api/v4/projects": ({ body }) =>
        created.add(
          `${namespaces[body.namespace_id - 1]}/${body.path}`,
          body,
          failure(400, { path: ["has already been taken"] }),
        ),
      "GET /api/v4/projects/:slug": ({ params }) => created.has(params.slug) && created.read(params.slug),
      "DELETE /api/v4/projects/:slug": ({ params }) =>
        created.remove(params.slug, new Reply(202, { message: "202 Accepted" })),
    },
    undefined,
  );

  /** The scopes of every token. */
  const scopes = ["api"];
  let hasNewPush = false;
  let lastHook = "#!/bin/sh\n\n";

  async function git(call, path) {
    const user = userWith(passwordOf(call));
    if (!user) return ASK_FOR_PASSWORD;
    const kept = project.rules.branches.map(({ name }) => name);
    const closed = Object.keys(project.repository.branches()).filter((name) => !project.may(user, "push", name));
    const words = "GitLab: You are not allowed to push code to protected branches on this project.";
    const hook = `#!/bin/sh\n${project.rules.push?.reject_unsigned_commits ? REJECT_UNSIGNED : ""}\n`;
    // Replacing a hook while another push runs it would fail.
    if (hook !== lastHook) writeFileSync(join(project.repository.path, "hooks/update"), hook, { mode: 0o755 });
    lastHook = hook;
    const reply = await answerGit(project.repository, call, path, { user: user.username, closed, kept, words });
    hasNewPush ||= path === "/git-receive-pack";
    if (path === "/git-upload-pack") catchUp();
    return reply;
  }

  /** GitLab takes note of a push in the background, so the first read after one still sees what was before. */
  function catchUp() {
    if (hasNewPush) project.refresh();
    hasNewPush = false;
  }

  function answerApi(call) {
    try {
      return call.body.query?.startsWith("query Glance") ? gitLabGlance(project, call.body.variables) : api(call);
    } finally {
      catchUp();
    }
  }

  const { url, calls, limits } = await serve((call) => {
    const path = gitPathOf(call, slug);
    if (path) return git(call, path);
    const token = call.headers["private-token"] ?? call.headers.authorization?.replace(/^Bearer /, "");
    const user = userWith(token);
    const name = /^\/api\/v4\/projects\/([^/]+)/.exec(call.url.pathname)?.[1];
    if (!user && (token || !name)) return failure(401, "401 Unauthorized");
    if (call.url.pathname === "/api/v4/personal_access_tokens/self") return { scopes };
    if (!scopes.includes("api") && !(call.method === "GET" && scopes.includes("read_api"))) return WEAK_TOKEN;
    const answer = user && creation(call);
    if (answer) return answer;
    if (name && !(user && names.includes(name))) return failure(404, "404 Project Not Found");
    return answerApi({ ...call, user });
  }, gitLabLimits());

  /** Commits to a branch as a push would. */
  function push(changes, branch?) {
    const sha = project.repository.push(changes, branch);
    project.refresh();
    return sha;
  }

  /** Each of `push` and `merge` is an access level, 0 for no one, or a grant such as `{user_id}`. */
  function protect(name, push, merge) {
    const grants = (grant) => [typeof grant === "number" ? { access_level: grant } : grant];
    project.rules.branches.push({ name, push_access_levels: grants(push), merge_access_levels: grants(merge) });
  }

  return { url, slug, canonical: `${url}/${slug}.git`, calls, limits, created, scopes, project, push, protect };
}

/** A clone, with the gate's token in the world's credential helper. */
export async function cloneAsGate(world, { url, canonical }) {
  world.write(world.env.HOME, { ".git-credentials": `${url.replace("//", `//oauth2:${tokenOf("gate")}@`)}\n` });
  world.git(world.root, "config", "--global", "credential.helper", "store");
  const path = join(world.root, "shop");
  await promisify(execFile)("git", ["clone", canonical, path], { env: world.env });
  return path;
}
