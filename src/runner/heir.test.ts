import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { reaches } from "../../test/gates.ts";
import { giteaRepository } from "../../test/gitea.ts";
import { sshAgent } from "../../test/ssh-agent.ts";
import { createWorld, ENTRY } from "../../test/world.ts";
import { runnerAccess } from "../runner-client/access.ts";
import { isHeirComing, runnerPid } from "../runner-client/summon.ts";

test("work lands over ssh whoever started the runner, and callers do not replace it by turns", async () => {
  const w = createWorld();
  const shop = await giteaRepository(w);
  w.settings("[workspaces]\nspares = 0");
  let agent = await sshAgent(w);
  await shop.api("POST", "keys", { title: "gate", key: agent.publicKey, read_only: false });
  const options = ["IdentityFile=none", "BatchMode=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"];
  w.git(w.root, "config", "--global", "core.sshCommand", `ssh -F none -o ${options.join(" -o ")}`);
  w.git(shop.path, "remote", "set-url", "origin", (await shop.api("GET", "")).ssh_url);
  await w.ok(w.root, "rig", "add", shop.path, "--name", "shop");
  for (const item of ["a", "b", "c", "d"]) w.commit((await w.ok(shop.path, "start", item)).path, { [item]: "" });
  await w.ok(w.root, "stop");
  const host = w.host();
  const as = async (env, ...args) => JSON.parse((await w.run(shop.path, ["--json", ...args], { env })).stdout).data;
  const keyless = { SSH_AUTH_SOCK: undefined, GH_TOKEN: "only-the-host-has-it" };

  // Each of two callers has something that the other lacks, and the runner ends up with both. No value changes.
  const a = await as(keyless, "land", "a");
  expect(a).toMatchObject({ state: "held", failure: { summary: expect.stringContaining("Permission denied") } });
  await as({ GH_TOKEN: "a-visitor's" }, "status");
  await reaches(w, shop, a.id, { state: "landed" });
  const pid = runnerPid(host);
  expect(execFileSync("ps", ["eww", "-p", String(pid)], { encoding: "utf8" })).toContain(keyless.GH_TOKEN);
  for (const env of [keyless, {}, { CODEX_SANDBOX_NETWORK_DISABLED: "1", GITLAB_TOKEN: "new" }]) {
    expect(await as(env, "check", "b")).toMatchObject({ passed: true });
    expect([runnerPid(host), isHeirComing(host)]).toEqual([pid, false]);
  }

  // The agent has died and left its socket, so only a try shows it. A caller that does no better replaces nothing.
  await agent.end("SIGKILL");
  expect(await as({ OTHER: "shell" }, "land", "b")).toMatchObject({ state: "held" });
  expect(runnerPid(host)).toBe(pid);
  agent = await sshAgent(w, "second");
  expect(await w.ok(shop.path, "land", "b")).toMatchObject({ state: "landed" });

  // After a new login, nobody need wait.
  await agent.end("SIGTERM");
  await expect.poll(() => runnerAccess(host).names).not.toContain("SSH_AUTH_SOCK");
  await sshAgent(w, "third");
  await reaches(w, shop, (await w.ok(shop.path, "land", "c", "--no-wait")).id, { state: "landed" });

  // A sandbox with no network, and no mark in its variables.
  await w.ok(w.root, "stop");
  const sandbox = ["--dev-bind", "/", "/", "--unshare-net", process.execPath, ENTRY];
  expect(spawnSync("bwrap", [...sandbox, "land", "d"], { cwd: shop.path, env: w.env }).status).toBe(4);
  expect(await w.ok(shop.path, "land", "d")).toMatchObject({ state: "landed" });
  expect(spawnSync("grep", ["-rlF", keyless.GH_TOKEN, w.root], { encoding: "utf8" }).stdout).toBe("");
});

test("a hold that no caller can clear gives each environment one turn", async () => {
  const w = createWorld();
  w.settings("[workspaces]\nspares = 0");
  const shop = await w.rig();
  await shop.work("a", { a: "" });
  // Everyone can read the canonical, and nobody can write it.
  w.git(shop.path, "config", "remote.origin.receivepack", "echo 'Permission denied' >&2; false");
  const pids = [];
  for (const CALLER of ["one", "two", "one", "two"]) {
    expect((await w.run(shop.path, ["land", "a"], { env: { CALLER } })).stdout).toContain("Permission denied");
    pids.push(runnerPid(w.host()));
  }
  expect(pids[1]).not.toBe(pids[0]);
  expect(pids[3]).toBe(pids[2]);
});
