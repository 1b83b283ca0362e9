import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { connect } from "../../src/forges/connection.ts";
import { createGitHub } from "../../src/forges/github/adapter.ts";
import { createWorld } from "../world.ts";
import { startGitHub, tokenOf } from "./server.ts";

export const SITE = { kind: "github", slug: "acme/shop", landing: "push", pollMs: 1000 } as const;

/** A stand-in with request 1 open, and the adapter as the account "gate". */
export async function withRequest(branch = "fix/#1+tax") {
  const github = await startGitHub(createWorld());
  const withToken = (token, more = {}) => createGitHub(connect({ ...SITE, url: github.url, ...more }, token));
  const as = (user, more?) => withToken(tokenOf(user), more);
  github.repository.push({ "a.txt": "a\n" }, branch);
  const request = await as("author").openRequest({ branch, target: "main", title: "Tax", body: "", draft: false });
  const review = (user, event) => github.api("POST", "/pulls/1/reviews", { event }, user);
  /** Answers the next call whose path ends so. */
  function answerOnce(ending, answer) {
    github.interpose = (call) => {
      if (!call.url.pathname.endsWith(ending)) return undefined;
      github.interpose = () => undefined;
      return answer();
    };
  }
  const call = { head: request.head, style: "merge", title: "Land", message: "" } as const;
  return { github, as, withToken, forge: as("gate"), request, review, answerOnce, call };
}

/** Gives the world's git and Slipway the token, and clones the repository. */
export async function cloneWith(world, github, token = tokenOf("gate")) {
  world.write(world.env.HOME, { ".git-credentials": `${github.url.replace("//", `//gate:${token}@`)}\n` });
  world.git(world.root, "config", "--global", "credential.helper", "store");
  const path = join(world.root, "shop");
  await promisify(execFile)("git", ["clone", `${github.url}/${github.slug}.git`, path], { env: world.env });
  return path;
}
