import { randomBytes } from "node:crypto";
import { appendFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { policy } from "./world.ts";

/** `{url, tokens, signingKey, recipeToken}` of the run's Gitea. The last is the gate's, with only the manual's scopes. */
export async function giteaServer() {
  const server = await (await fetch(inject("giteaDesk"))).json();
  if (server.error) throw new Error(server.error);
  return server;
}

/**
 * A new private repository on the real Gitea, and a clone of it that is not registered. `owner` administers it;
 * `gate`, `author` and `reviewer` may write to it. The world acts as `gate`.
 */
export async function giteaRepository(world, files = { "slipway.toml": policy() }, name = "shop") {
  const { url, tokens } = await giteaServer();
  const repository = `${name}-${randomBytes(4).toString("hex")}`;
  const slug = `owner/${repository}`;
  const canonical = `${url}/${slug}.git`;
  const path = join(world.root, name);

  /** `route` counts from the repository, as in "issues/1" or "", or from the API's root if it starts with "/". */
  async function api(method, route, body?, as = "owner") {
    const isFromRoot = /^\/(repos|user|users|admin|orgs|version)\b/.test(route);
    const address = isFromRoot ? route : `/repos/${slug}/${route.replace(/^\//, "")}`.replace(/\/$/, "");
    const headers = { authorization: `token ${tokens[as]}`, "content-type": "application/json", connection: "close" };
    const response = await fetch(`${url}/api/v1${address}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (response.ok) return text ? JSON.parse(text) : undefined;
    throw Object.assign(new Error(`${method} ${address}: ${response.status} ${text}`), { status: response.status });
  }

  /** The canonical's address with a user's credentials in it. */
  const remoteAs = (user) => canonical.replace("://", `://${user}:${tokens[user]}@`);

  /** Writes the settings, with more lines for the [[forge]] table and more tables after it. */
  const forgeSettings = (more = "") => world.settings(`[[forge]]\nkind = "gitea"\nurl = "${url}"\n${more}`);

  await api("POST", "/user/repos", { name: repository, private: true, default_branch: "main" });
  for (const user of ["gate", "author", "reviewer"]) await api("PUT", `collaborators/${user}`, { permission: "write" });
  await api("PATCH", "", { has_pull_requests: true, allow_manual_merge: true });
  world.env.GITEA_TOKEN = tokens.gate;
  forgeSettings();
  const helper = `!f() { echo username=gate; echo password=${tokens.gate}; }; f`;
  appendFileSync(join(world.env.HOME, ".gitconfig"), `[credential "${url}"]\nhelper = "${helper}"\n`);
  world.git(world.root, "clone", "-q", canonical, path);
  world.commit(path, { "README.md": `${name}\n`, ...files }, "Begin");
  world.git(path, "push", "-q", "-u", "origin", "main");
  // Gitea takes note of a first push in the background, and refuses requests until it has.
  while ((await api("GET", "")).empty) await new Promise((resolve) => setTimeout(resolve, 50));

  /** Empty when the branch, or the full ref, does not exist. */
  const tip = (branch = "main") =>
    world
      .git(
        path,
        "-c",
        "credential.helper=",
        "ls-remote",
        remoteAs("owner"),
        branch.replace(/^(?!refs\/)/, "refs/heads/"),
      )
      .split("\t")[0];

  /** Someone pushes one commit past Slipway, on top of the branch, or of main if the branch is new. */
  function push(changes, branch = "main", as = "author") {
    const clone = mkdtempSync(join(world.root, "outsider-"));
    world.git(world.root, "clone", "-q", `--branch=${tip(branch) ? branch : "main"}`, remoteAs(as), clone);
    const sha = world.commit(clone, changes);
    world.git(clone, "push", "-q", "origin", `HEAD:refs/heads/${branch}`);
    return sha;
  }

  /** Puts a label on an issue or a request, and makes the label if need be. */
  async function label(number, text, as = "reviewer") {
    const known = (await api("GET", "labels")).find((each) => each.name === text);
    const { id } = known ?? (await api("POST", "labels", { name: text, color: "#336699" }));
    await api("POST", `issues/${number}/labels`, { labels: [id] }, as);
  }

  return { name, canonical, path, tip, push, api, slug, url, tokens, remoteAs, forgeSettings, label };
}

/** As `world.rig`, on the real Gitea. */
export async function giteaRig(world, files?, name?) {
  const made = await giteaRepository(world, files, name);
  await world.ok(world.root, "rig", "add", made.path, "--name", made.name);
  async function work(item, changes, ...flags) {
    const workspace = await world.ok(made.path, "start", item, ...flags);
    return { ...workspace, head: world.commit(workspace.path, changes) };
  }
  return { ...made, work };
}
