import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject, onTestFinished } from "vitest";
import { createHost } from "../src/host/host.ts";
import { callCommand, spawnCommand } from "./commands.ts";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const ENTRY = join(PROJECT, "dist/slipway.cjs");

/** A policy with one check called "test". */
export const policy = (run = "true", more = "") => `[[check]]\nname = "test"\nrun = ${JSON.stringify(run)}\n${more}`;

/** A temporary machine: its own user home, git config and Slipway home. Removed when the test ends. */
export function createWorld({ node = process.execPath } = {}) {
  const tier = inject("tier");
  if (tier === "pure") throw new Error("A pure test has no world. Move it to a file named *.in-process.test.ts.");
  const isInProcess = tier === "in-process" || tier === "scenario";
  const command = isInProcess ? callCommand : spawnCommand;
  const root = realpathSync(mkdtempSync(join(tmpdir(), "slipway-test-")));
  const home = join(root, "slipway");
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, "user"),
    SLIPWAY_HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
    NO_COLOR: "1",
  };

  /** Writes files below a folder. `null` deletes one. */
  function write(folder, files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path, { recursive: true });
      else writeFileSync(path, content);
    }
  }

  const git = (cwd, ...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();

  function commit(folder, files, message = `Change ${Object.keys(files).join(", ")}`) {
    write(folder, files);
    git(folder, "add", "-A");
    git(folder, "commit", "-q", "--allow-empty", "-m", message);
    return git(folder, "rev-parse", "HEAD");
  }

  /** Runs a command: `{exit, stdout, stderr}`. In an end-to-end test the promise also carries the `child` process. */
  const run = (cwd, args, options = {}) =>
    command({ node, entry: ENTRY, argv: args.map(String), cwd, env: { ...env, ...options.env }, input: options.input });

  /** Runs with `--json`: `{exit, data, error, stderr}`. */
  async function json(cwd, ...args) {
    const { exit, stdout, stderr } = await run(cwd, ["--json", ...args]);
    if (!stdout) throw new Error(`slipway ${args.join(" ")} exited ${exit} with no answer:\n${stderr}`);
    return { exit, ...JSON.parse(stdout), stderr };
  }

  /** The `data` of a command that must succeed. */
  async function ok(cwd, ...args) {
    const result = await json(cwd, ...args);
    if (result.exit !== 0) throw new Error(`slipway ${args.join(" ")}: ${JSON.stringify(result, null, 2)}`);
    return result.data;
  }

  /** A bare canonical with one commit, and a clone of it that is not registered. */
  function repository(name = "shop", files = { "slipway.toml": policy() }) {
    const canonical = join(root, "acme", `${name}.git`);
    const path = join(root, name);
    git(root, "init", "-q", "--bare", canonical);
    git(root, "clone", "-q", canonical, path);
    commit(path, { "README.md": `${name}\n`, ...files }, "Begin");
    git(path, "push", "-q", "-u", "origin", "main");
    const tip = (branch = "main") => git(canonical, "rev-parse", branch);
    /** Someone else pushes to the canonical, past Slipway. */
    function push(changes, branch = "main") {
      const clone = mkdtempSync(join(root, "outsider-"));
      git(root, "clone", "-q", canonical, clone);
      const sha = commit(clone, changes);
      git(clone, "push", "-q", "origin", `HEAD:refs/heads/${branch}`);
      return sha;
    }
    return { name, canonical, path, tip, push };
  }

  /** A registered repository. `work` starts an item and commits files in it. */
  async function rig(name, files) {
    const made = repository(name, files);
    await ok(root, "rig", "add", made.path, "--name", made.name);
    async function work(item, changes, ...flags) {
      const workspace = await ok(made.path, "start", item, ...flags);
      return { ...workspace, head: commit(workspace.path, changes) };
    }
    return { ...made, work };
  }

  write(env.HOME, { ".gitconfig": "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n" });
  onTestFinished(async () => {
    await run(root, ["stop"]);
    // The runner may still be deleting a file, which `chmod` reports.
    spawnSync("chmod", ["-R", "u+rwX", root]);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Spares cost a runner and a refill after every `start`, so an in-process test has none unless it says otherwise. */
  function settings(toml) {
    const noSpares = isInProcess && !toml.includes("[workspaces]");
    write(home, { "config.toml": noSpares ? `${toml}\n[workspaces]\nspares = 0\n` : toml });
  }
  if (isInProcess) settings("");
  /** The same home for code called in the test's own process. */
  const host = () => createHost({ env, entry: ENTRY });
  return { root, home, env, write, git, commit, run, json, ok, repository, rig, settings, host };
}
