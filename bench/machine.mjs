import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY } from "./product.mjs";
import { checkPolicy, firstCommit, installScript } from "./repository.mjs";

const PATIENCE_MS = 10 * 60_000;

export async function until(what, isDone) {
  for (const deadline = Date.now() + PATIENCE_MS; !isDone(); await sleep(10))
    if (Date.now() > deadline) throw new Error(`Waited 10 minutes for ${what}.`);
}

/** A home of its own, with one rig of a generated repository. */
export function createMachine(root, product, { files, policy = checkPolicy(), settings = "" }) {
  const [home, canonical, path] = ["home", "canonical.git", "rig"].map((name) => join(root, name));
  // Nothing else is inherited: NODE_EXTRA_CA_CERTS alone would slow every start of Node.
  const env = { PATH: process.env.PATH, HOME: join(root, "user"), SLIPWAY_HOME: home, GIT_CONFIG_NOSYSTEM: "1" };

  function run(cwd, program, args, input) {
    const options = { cwd, env, input, encoding: "utf8", maxBuffer: 2 ** 28, timeout: PATIENCE_MS };
    const { status, stdout, stderr, error } = spawnSync(program, args, options);
    if (status !== 0) throw new Error(`${program} ${args.join(" ")}: ${error?.message ?? stderr + stdout}`);
    return stdout.trim();
  }
  const git = (cwd, ...args) => run(cwd, "git", args);
  const slipway = (...args) => run(path, process.execPath, [ENTRY, ...args]);
  const json = (...args) => JSON.parse(slipway("--json", ...args)).data;
  const importInto = (cwd, stream) => run(cwd, "git", ["fast-import", "--quiet", "--date-format=now"], stream);

  for (const folder of [home, env.HOME]) mkdirSync(folder);
  writeFileSync(join(env.HOME, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.test\n");
  writeFileSync(join(home, "config.toml"), settings);
  git(root, "init", "-q", "--bare", "-b", "main", canonical);
  importInto(canonical, firstCommit(files, policy));
  git(root, "clone", "-q", canonical, path);
  const host = product.createHost({ env, entry: ENTRY });
  const rig = product.rigNamed(host, json("rig", "add", path).name);

  /** Returns after a whole round of chores that began after this call, with the runner alive. */
  async function settle() {
    product.requestChores(host);
    await until("the runner's chores", () => product.choresAskedFor(host) === undefined);
  }

  async function warm() {
    slipway("warm");
    await settle();
  }

  /** For the baseline: a clone that Slipway does not know, with its own remote and `cached` installed files. */
  function plainClone(cached = 0) {
    const [remote, clone] = [join(root, "plain.git"), join(root, "plain")];
    git(root, "clone", "-q", "--bare", canonical, remote);
    git(root, "clone", "-q", "--no-checkout", remote, clone);
    if (cached) run(clone, "sh", ["-c", installScript(cached)]);
    return { remote, clone, copyCache: (to) => cached && run(clone, "cp", ["-a", "node_modules", to]) };
  }

  let isClosed = false;
  /** Its files stay until the run ends: ext4 is slow to make files just after many were deleted. */
  function close() {
    if (isClosed) return;
    isClosed = true;
    slipway("stop");
  }

  return { root, path, canonical, host, rig, run, git, slipway, json, importInto, settle, warm, plainClone, close };
}
