import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readText } from "../src/host/files/files.ts";
import { openTerminal } from "./terminal.ts";
import { createWorld, ENTRY } from "./world.ts";

const AWKWARD = "it's $(touch ran) a: b";

/** An environment with `slipway` on PATH. */
function installed(world) {
  world.write(world.root, { "bin/slipway": `#!/bin/sh\nexec '${process.execPath}' '${ENTRY}' "$@"\n` });
  chmodSync(join(world.root, "bin/slipway"), 0o755);
  return { ...world.env, PATH: `${join(world.root, "bin")}:${world.env.PATH}` };
}

const openShell = (world, cwd, command) => openTerminal(world, cwd, command, installed(world));

const SHELLS = [
  { shell: "bash", flags: ["--norc"], load: (what) => `eval "$(slipway ${what} bash)"`, status: "$?" },
  { shell: "zsh", flags: ["-f"], load: (what) => `eval "$(slipway ${what} zsh)"`, status: "$?" },
  { shell: "fish", flags: ["--no-config"], load: (what) => `slipway ${what} fish | source`, status: "$status" },
];

describe.each(SHELLS)("$shell", ({ shell, flags, load, status }) => {
  test("Tab completes commands, options, items and rig names, and runs no part of an item", async () => {
    const world = createWorld();
    const { path } = await world.rig("shop");
    for (const item of ["fix-login", "bug:12", "finished", AWKWARD]) await world.ok(path, "start", item);
    await world.ok(path, "finish", "finished");
    const terminal = openShell(world, path, [shell, ...flags, "-i"].join(" "));
    // The function records what the shell made of each line. Completion still asks the real command.
    const log = join(world.root, "lines");
    const record = `printf '<%s>' ${shell === "fish" ? "$argv" : '"$@"'} >> ${log}; echo >> ${log}`;
    terminal.type(load("completion"));
    terminal.type(shell === "fish" ? `function slipway; ${record}; end` : `slipway() { ${record}; }`);
    const lines = [
      ["fini\tfix\t--for\t", "<finish><fix-login><--force>"],
      ["rig veri\tsh\t", "<rig><verify><shop>"],
      ["--rig sh\tdiff it\t", `<--rig><shop><diff><${AWKWARD}>`],
      ["restore fi\t", "<restore><finished>"],
      ["diff bug:\t", "<diff><bug:12>"],
      ["list --rig=sh\t", "<list><--rig=shop>"],
      ["rig add READ\t", "<rig><add><README.md>"],
    ];
    for (const [index, [typed, expected]] of lines.entries()) {
      terminal.type(`slipway ${typed}`);
      await expect.poll(() => readText(log)?.split("\n").length).toBe(index + 2);
      expect(readText(log).split("\n")[index]).toBe(expected);
    }
    expect(existsSync(join(path, "ran"))).toBe(false);
  });

  test("the shell function changes into a started workspace and out of a finished one", async () => {
    const world = createWorld();
    const { path } = await world.rig("shop");
    const script = [
      load("shell-init"),
      `slipway start --help >/dev/null; slipway start >/dev/null 2>&1; echo ${status}; pwd`,
      'slipway --rig shop start "$ITEM"; pwd',
      `touch draft; slipway finish >/dev/null 2>&1; echo ${status}; pwd`,
      `rm draft; slipway finish >/dev/null; echo ${status}; pwd`,
    ].join("\n");
    const env = { ...installed(world), ITEM: AWKWARD };
    const { stdout } = spawnSync(shell, [...flags, "-c", script], { cwd: path, env, encoding: "utf8" });
    const workspace = stdout.split("\n")[2];
    expect(workspace).toContain(join(world.home, "workspaces"));
    expect(stdout.trim().split("\n")).toEqual(["2", path, workspace, workspace, "2", workspace, "0", path]);
  });

  test("the variables follow the shell into and out of a workspace, and leave its own PORT alone", async () => {
    const world = createWorld();
    world.settings("[workspaces]\nspares = 0\n");
    const { path } = await world.rig("shop", { "sub/a": "" });
    const item = `-${AWKWARD}\n.`;
    const show = `sh -c 'echo "$PORT|$SLIPWAY_PORT|$SLIPWAY_ITEM"'`;
    const cd = (to) => `cd ${to}${shell === "bash" ? '; eval "$PROMPT_COMMAND"' : ""}`;
    const script = [
      load("shell-init"),
      `echo typed | slipway start --agent me -- "$ITEM" -- sh -c 'cat; exit 5'; echo ${status}; ${show}`,
      `slipway start --agent me -- "$ITEM"; ${show}; ${cd(path)}; ${show}; export PORT=3000`,
      `${cd(`${world.home}/workspaces/shop/*/sub`)}; ${show}; ${cd(path)}; ${show}`,
    ].join("\n");
    const env = { ...installed(world), ITEM: item };
    const { stdout } = spawnSync(shell, [...flags, "-c", script], { cwd: path, env, encoding: "utf8" });
    const [{ port, path: folder }] = (await world.ok(path, "list")).workspaces;
    expect(stdout).toBe(`typed\n5\n||\n${folder}\n${port}|${port}|${item}\n||\n3000|${port}|${item}\n3000||\n`);
  });
});

test("an unknown shell is refused, and Tab creates no home", async () => {
  const world = createWorld();
  const { exit, error } = await world.json(world.root, "completion", "csh");
  expect([exit, error.hint]).toEqual([2, expect.stringContaining("bash, zsh, fish")]);
  expect((await world.run(world.root, ["complete", "--", "diff", ""])).exit).toBe(0);
  expect(readdirSync(world.root)).toEqual(["user"]);
});

test("colour shows on a terminal, but not with NO_COLOR or in a pipe", async () => {
  const world = createWorld();
  const script = "NO_COLOR= slipway one; NO_COLOR=1 slipway two; NO_COLOR= slipway three 2>&1 | cat; echo END; cat";
  const terminal = openShell(world, world.root, `sh -c '${script}'`);
  await expect.poll(terminal.screen).toContain("END");
  const errors = terminal.screen().match(/.*unknown command.*/g);
  expect(errors.map((line) => line.includes("\x1b[31m"))).toEqual([true, false, false]);
  const piped = await world.run(world.root, ["--help"], { env: { NO_COLOR: "" } });
  expect(piped.stdout).toContain("Examples:");
  expect(piped.stdout).not.toContain("\x1b");
});

test("a usage error points to the command's help, also after --rig", async () => {
  const world = createWorld();
  const { stderr } = await world.run(world.root, ["--rig", "shop", "land", "--nope"]);
  expect(stderr).toContain("`slipway land --help`");
});
