import { execFile, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { killOwn, ownProcesses } from "./processes.mjs";

const PROJECT = fileURLToPath(new URL("..", import.meta.url));

export function write(folder, files, options) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, options);
  }
}

/** A temporary user, Slipway home and copy of the build. The copy's path marks every process as this soak's own. */
export function createMachine(project = PROJECT) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "slipway-soak-")));
  const [home, installation] = [join(root, "slipway"), join(root, "installation")];
  const entry = join(installation, "dist/slipway.cjs");
  for (const name of ["dist", "package.json"])
    cpSync(join(project, name), join(installation, name), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), join(installation, "node_modules"));
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, "user"),
    SLIPWAY_HOME: home,
    SLIPWAY_TOKEN: "a-token-for-the-soak-alone",
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
  };
  write(env.HOME, {
    ".gitconfig": "[user]\nname = Soak\nemail = soak@example.test\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n",
  });

  const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 });
  const git = async (cwd, ...args) => (await run(cwd, "git", ...args)).stdout.trim();

  async function commit(folder, message) {
    await git(folder, "add", "-A");
    await git(folder, "-c", "maintenance.auto=false", "commit", "-q", "-m", message);
    return git(folder, "rev-parse", "HEAD");
  }

  /** Each in a session of its own, as in its agent's terminal. */
  const launch = (...args) =>
    spawn(process.execPath, [entry, "--json", ...args.map(String)], {
      cwd: root,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });

  /** The commands under way: a child process and its command's name. */
  const commands = new Map();

  /** `{killed}`, or the command's JSON. Anything else that it prints becomes the error `crashed`. */
  async function slipway(rig, ...args) {
    const child = launch(...(rig ? ["--rig", rig.name] : []), ...args);
    commands.set(child, args[0]);
    const [stdout, stderr] = await Promise.all([
      ...[child.stdout, child.stderr].map(async (stream) => (await stream.setEncoding("utf8").toArray()).join("")),
      new Promise((resolve) => child.on("exit", resolve)).then(() => commands.delete(child)),
    ]);
    if (child.signalCode === "SIGKILL") return { killed: true };
    return stdout ? JSON.parse(stdout) : { error: { code: "crashed", message: stderr } };
  }

  /** The `data` of a command that must succeed. */
  async function ask(rig, ...args) {
    const answer = await slipway(rig, ...args);
    if (!answer.data) throw new Error(`slipway ${args.join(" ")} answered ${JSON.stringify(answer)}`);
    return answer.data;
  }

  function killAll() {
    for (const { pid } of ownProcesses(root)) killOwn(root, pid);
  }

  async function remove() {
    killAll();
    await run(root, "chmod", "-R", "u+rwX", root);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }

  return { root, home, entry, env, commands, run, git, commit, launch, slipway, ask, killAll, remove };
}
