// Images for tests, made of this machine's own programs, in a Podman storage that nothing else uses.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { readText } from "../src/host/files/files.ts";
import { kill } from "../src/host/processes/own-processes.ts";
import { findProgram } from "../src/host/processes/subprocess.ts";
import { anyCommandNames } from "./host-probes.ts";

export const IMAGE = "localhost/slipway-test:1";
const PROGRAMS = "sh cat cp env git grep head id ls mkdir mv rm setsid sleep tail tee touch".split(" ");
const located = (name) => realpathSync(findProgram(name, process.env.PATH));

/** Node and npm are too large to import quickly, so tests grant them, and the image has only links to them. */
export const NODE_GRANTS = [process.execPath, dirname(dirname(located("npm")))];

function buildRoot(root) {
  const copy = (from, to) => cpSync(realpathSync(from), join(root, to));
  const programs = PROGRAMS.map(located);
  const libraries = execFileSync("ldd", [...programs, process.execPath], { encoding: "utf8" });
  for (const library of new Set(libraries.match(/\/\S+(?= \(0x)/g))) copy(library, library);
  for (const [index, program] of programs.entries()) copy(program, `bin/${PROGRAMS[index]}`);
  for (const folder of ["usr/bin", "usr/local/sbin"]) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync("/bin/env", join(root, "usr/bin/env"));
  for (const program of [process.execPath, findProgram("npm", process.env.PATH)]) {
    symlinkSync(realpathSync(program), join(root, "usr/local/sbin", basename(program)));
  }
}

/** `variables` point Podman at it. The limits on files and processes are low enough for any host. */
function podmanStorage(folder) {
  mkdirSync(folder, { recursive: true });
  const variables = {
    CONTAINERS_CONF: join(folder, "engine.conf"),
    CONTAINERS_STORAGE_CONF: join(folder, "storage.conf"),
  };
  const [graph, run] = [join(folder, "graph"), join(folder, "run")];
  writeFileSync(
    variables.CONTAINERS_STORAGE_CONF,
    `[storage]\ndriver = "overlay"\ngraphroot = "${graph}"\nrootless_storage_path = "${graph}"\nrunroot = "${run}"
    [storage.options.overlay]\nignore_chown_errors = "true"\n`,
  );
  writeFileSync(
    variables.CONTAINERS_CONF,
    `[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
    [engine]\nruntime = "runc"\nevents_logger = "none"\nlock_type = "file"\ntmp_dir = "${folder}/tmp"
    [network]\nnetwork_config_dir = "${folder}/networks"\n`,
  );
  return variables;
}

/** Rootless Podman leaves a process that holds its user namespace. */
function endPause(folder) {
  const pid = readText(join(folder, "tmp/pause.pid"));
  if (pid) kill(Number(pid));
}

export function createImages() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-img-"));
  chmodSync(folder, 0o755);
  const variables = podmanStorage(folder);
  const archive = join(folder, "root.tar");
  const podman = (...args) =>
    execFileSync("podman", args, { env: { ...process.env, ...variables }, encoding: "utf8", stdio: "pipe" }).trim();
  buildRoot(join(folder, "root"));
  execFileSync("tar", ["-C", join(folder, "root"), "-cf", archive, "."]);
  /** Makes a name stand for a new image, whose steps find `edition` in `EDITION`. */
  const build = (name, edition) => podman("import", "-q", "--change", `ENV EDITION=${edition}`, archive, name);
  build(IMAGE, "1");
  function remove() {
    podman("rm", "--all", "--force", "--time=0");
    podman("rmi", "--all", "--force");
    endPause(folder);
    rmSync(folder, { recursive: true, force: true });
  }
  const containers = () => podman("ps", "--all", "--format", "{{.Names}}").split("\n").filter(Boolean);

  /** Gives another user's world a rootless storage with the same image. No container may be left in it. */
  function lendTo(world, user) {
    const own = join(world.root, "podman");
    Object.assign(world.env, podmanStorage(own), { XDG_RUNTIME_DIR: own });
    execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, own]);
    const options = { ...user, env: world.env, cwd: own, encoding: "utf8", stdio: "pipe" };
    onTestFinished(async () => {
      try {
        // The watcher and Podman's own clean-up outlive a killed Slipway for a moment.
        await vi.waitUntil(() => !anyCommandNames(world.root), 30_000);
        expect(execFileSync("podman", ["ps", "--all", "--quiet"], options)).toBe("");
      } finally {
        endPause(own);
      }
    });
    execFileSync("podman", ["import", "-q", archive, IMAGE], options);
  }

  return { variables, podman, build, containers, lendTo, remove };
}
