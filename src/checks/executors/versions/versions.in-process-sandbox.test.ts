import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fromConda } from "../../../../test/package-managers.ts";
import { check, createTrials } from "../../../../test/trials.ts";
import { parsePolicy } from "../../policy/policy.ts";
import { planSeries } from "../../series.ts";

/** The managers are real. What they have installed is a script that prints its version. */
async function createManaged(tool: string, files = {}) {
  const trials = await createTrials(files);
  const { world, rig, binding, reusing } = trials;
  function install(file, output) {
    world.write(dirname(file), { [file.replace(/.*\//, "")]: `#!/bin/sh\necho ${output}\n` });
    chmodSync(file, 0o755);
  }
  async function record(first: string[], variables = {}) {
    Object.assign(world.env, variables, { PATH: [...first, fromConda(tool), "/usr/bin", "/bin"].join(":") });
    await world.ok(rig.path, "rig", "sync");
  }
  /** What a traced check prints, or that its pass was reused. */
  async function run(command, commit = trials.base) {
    const source = check("test", command, { trace: true });
    const [{ executor }] = (await planSeries(await binding(), [await parsePolicy(source)])).parts;
    const { outcome, output, ran } = await reusing(source, commit, { executor });
    return outcome.error?.code ?? (outcome.kind === "passed" ? (ran.test ? output.trim() : "reused") : outcome.kind);
  }
  return { ...trials, install, record, run };
}

const pin = (version) => `[tools]\nnode = "${version}"\n`;

test("with mise, a check runs the pinned version or the user's default, and never the system's", async () => {
  const { world, candidate, install, record, run } = await createManaged("mise");
  const home = join(world.env.HOME, ".local/share/mise");
  for (const version of ["16.1.0", "18.1.0"]) install(join(home, "installs/node", version, "bin/node"), version);
  world.write(world.env.HOME, { ".config/mise/config.toml": `${pin(16)}[env]\nTOKEN = "hidden"\n` });
  const env = { HOME: world.env.HOME, PATH: "/usr/bin:/bin", MISE_OFFLINE: "1" };
  execFileSync(join(fromConda("mise"), "mise"), ["reshim"], { cwd: world.root, env });
  const pinned = candidate({ "mise.toml": pin(18), "old/mise.toml": pin(14) });

  await record([join(home, "shims")]);
  expect(await run('node; ! grep hidden "$MISE_GLOBAL_CONFIG_FILE"')).toBe("16.1.0");
  expect(await run("node", pinned)).toBe("18.1.0");
  expect(await run("cd old && node -v", pinned)).toBe("failed");
  expect(await run("node", candidate({ ".tool-versions": "nodejs 14\n" }))).toBe("version_not_installed");
  install(join(home, "installs/node/18.2.0/bin/node"), "18.2.0");
  rmSync(join(home, "installs/node/18"), { force: true });
  expect(await run("node", pinned)).toBe("18.2.0");

  // As `mise activate` leaves a shell.
  await record([join(home, "installs/node/16.1.0/bin")], {
    MISE_SHELL: "bash",
    JAVA_HOME: join(home, "installs/java/17"),
  });
  expect(await run('node; echo "$JAVA_HOME"', pinned)).toBe("18.2.0");
});

test("with fnm, a check runs the pinned version, else the one of the shell that was recorded", async () => {
  const { world, candidate, install, record, run } = await createManaged("fnm");
  const [home, shell] = [join(world.env.HOME, "fnm"), join(world.root, "fnm_multishells/1")];
  const folderOf = (version) => join(home, `node-versions/v${version}/installation`);
  for (const version of ["16.1.0", "18.1.0"]) install(join(folderOf(version), "bin/node"), version);
  mkdirSync(dirname(shell));
  symlinkSync(realpathSync(folderOf("16.1.0")), shell);
  await record([join(shell, "bin")], { FNM_DIR: home, FNM_MULTISHELL_PATH: shell });
  rmSync(shell);
  expect(await run("node")).toBe("16.1.0");
  expect(await run("node", candidate({ ".nvmrc": "18\n" }))).toBe("18.1.0");
  expect(await run("node", candidate({ ".nvmrc": "18\n", other: "" }))).toBe("reused");
  expect(await run("node", candidate({ ".node-version": "14\n" }))).toBe("version_not_installed");
});

test("a Python that uv manages is in sight, and one that is not installed is refused", async () => {
  const { world, candidate, record, run } = await createManaged("uv");
  const [version] = /3\.\d+\.\d+/.exec(execFileSync("/usr/bin/python3", ["-V"], { encoding: "utf8" }));
  const machine = process.arch === "arm64" ? "aarch64" : "x86_64";
  const bin = join(world.env.HOME, `.local/share/uv/python/cpython-${version}-linux-${machine}-gnu/bin`);
  mkdirSync(bin, { recursive: true });
  for (const name of ["python3", `python${version.replace(/\.\d+$/, "")}`])
    symlinkSync("/usr/bin/python3", join(bin, name));
  await record([]);
  expect(await run("uv python find", candidate({ "uv.lock": "", ".python-version": version }))).toContain(bin);
  expect(await run("true", candidate({ "uv.lock": "", ".python-version": "3.8.1" }))).toBe("version_not_installed");
});
