import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workbench } from "../../../test/agents/workbench.ts";
import { loopbackServer, markedSleep } from "../../../test/host-probes.ts";
import { createWorld, PROJECT, policy } from "../../../test/world.ts";
import { parseSettings } from "../../settings/schema.ts";
import { agentLabel, agentVariables, requireAgent } from "./agent.ts";
import { askPreset, installedPresets } from "./presets.ts";
import { agentPath, locate } from "./program.ts";

const read = (...parts) => readFileSync(join(...parts), "utf8");
const shell = (script) => `[agent]\ncommand = ${JSON.stringify(["sh", "-c", script])}\n`;

function program(world, folder, name, text) {
  world.write(folder, { [name]: text });
  chmodSync(join(folder, name), 0o755);
  return join(folder, name);
}

test("an agent works in its workspace with its own grants, and a check has others", async () => {
  const world = createWorld();
  const { HOME } = world.env;
  Object.assign(world.env, { AGENT_KEY: "a", CHECK_KEY: "c", OTHER_KEY: "o" });
  const look = `echo "keys:$AGENT_KEY$CHECK_KEY$OTHER_KEY"; cat ${HOME}/for-agent ${HOME}/for-check ${HOME}/private`;
  const grants = 'env = ["AGENT_KEY"]\nread = ["~/for-agent"]\n[sandbox]\nenv = ["CHECK_KEY"]\nread = ["~/for-check"]';
  world.settings(`[agent]\ncommand = ["sh", "~/tools/agent.sh", "it's $one word"]\n${grants}`);
  const rules = policy(`test "$(${look})" = "keys:c\ncheck"`);
  const { shop, path, work } = await workbench(world, { "slipway.toml": rules });
  const guarded = ["slipway.toml", ".git", `${shop.path}/README.md`, `${world.home}/config.toml`, `${HOME}/for-agent`];
  world.write(HOME, {
    ...{ "for-agent": "agent\n", "for-check": "check\n", private: "private\n", "tools/beside": "" },
    "tools/agent.sh": `exec 2>/dev/null; cat > prompt.txt; echo "$SLIPWAY_ROLE $SLIPWAY_TASK $1"
      ${look} ~/for-agent; ls ${HOME}/tools ${world.home} | grep -v '^/'; ${(await loopbackServer()).fetch}
      for file in ${guarded.join(" ")}; do (echo x >> $file || rm $file) && echo "changed $file"; done
      echo more >> README.md; git status --short; git diff --name-only; git log --format=%s
      git add -A; git commit -qm Mine && git branch -f main && git config core.pager false && echo committed`,
  });

  expect(await work({ role: "repair", prompt: "Say `é` $HOME\r\n" })).toEqual({
    kind: "exited",
    status: 0,
    output:
      "repair t1 it's $one word\nkeys:a\nagent\nagent\nworkspaces\n\nagent.sh\nfrom the host\n" +
      " M README.md\n?? prompt.txt\nREADME.md\nBegin\ncommitted\n",
  });
  expect(read(path, "prompt.txt")).toBe("Say `é` $HOME\r\n");
  expect(world.git(path, "status", "--short")).toBe("M README.md\n?? prompt.txt");
  expect(world.git(path, "log", "--all", "--format=%s")).toBe("Begin");
  expect([read(shop.path, "README.md"), read(HOME, "for-agent")]).toEqual(["shop\n", "agent\n"]);
  expect(read(world.home, "config.toml")).toMatch(/for-check"]$/);
  world.commit(path, {});
  expect(await world.ok(path, "check")).toMatchObject({ passed: true });
});

test("an agent may be installed anywhere, ignore its prompt, flood its output, hang and leave a child", async () => {
  const world = createWorld();
  const { work } = await workbench(world);
  const packages = join(world.root, "elsewhere/node_modules");
  world.write(packages, { "words/index.js": 'module.exports = "installed"', "../notes": "" });
  const script = `#!/usr/bin/env node\nconsole.log(require("words"), require("fs").readdirSync("${packages}/.."))`;
  mkdirSync(join(world.root, "later"));
  symlinkSync(program(world, packages, "tool/cli.js", script), join(world.root, "later/tool"));
  world.env.PATH = `${world.root}/later:${world.env.PATH}`;
  world.settings('[agent]\ncommand = ["tool"]');
  expect((await work({ prompt: "x".repeat(1e6) })).output).toBe("installed [ 'node_modules' ]\n");

  const sleep = markedSleep();
  world.settings(shell(`setsid ${sleep.command} & yes`));
  expect(await work({ timeoutMs: 200, output() {} })).toMatchObject({ kind: "timed-out" });
  expect(sleep.isRunning()).toBe(false);
});

test("drives an agent over the Agent Client Protocol, and says why a turn failed", async () => {
  const world = createWorld();
  world.settings(`[agent]\nacp = ["node", "${PROJECT}test/agents/acp-agent.mjs"]`);
  const { path, work } = await workbench(world);
  expect(await work({ prompt: "work" })).toEqual({
    kind: "exited",
    status: 0,
    output: "A banner that is not JSON\nLooking\n> Write greeting.txt\nDone\n",
    tokens: { input: 120, cached: 20, output: 10 },
    cost: { amount: 0.25, currency: "EUR" },
  });
  expect(read(path, "greeting.txt")).toBe("allow_once -32601 t1");

  const failure = (status, words) => ({ kind: "exited", status, output: expect.stringContaining(words) });
  expect(await work({ prompt: "refuse" })).toEqual(failure(1, 'it stopped with "refusal"'));
  expect(await work({ prompt: "login" })).toEqual(failure(1, "Authentication required. Grant its login"));
  expect(await work({ prompt: "crash" })).toEqual(failure(9, "did not finish its turn"));
  const stop = new AbortController();
  const onOutput = (output) => output.includes("Thinking") && stop.abort();
  expect(await work({ prompt: "hang", signal: stop.signal, onOutput })).toMatchObject({ kind: "cancelled" });
  world.settings('[agent]\nacp = ["sleep", "300"]');
  expect(await work({ timeoutMs: 100 })).toMatchObject({ kind: "timed-out" });
});

test("a preset borrows its login and nothing else, keeps renewed tokens, and answers as a model", async () => {
  const world = createWorld();
  const { HOME } = world.env;
  const { work, bound } = await workbench(world);
  const login = (claudeAiOauth) => ({ claudeAiOauth, mcpOAuth: { accessToken: "other" } });
  world.write(HOME, {
    ".claude/.credentials.json": JSON.stringify(login({ refreshToken: "old", plan: "pro" })),
    ".claude/settings.json": '\uFEFF{"model": "opus", "hooks": {}}',
    ".claude/history.jsonl": "",
  });
  const standIn = program(
    world,
    join(world.root, "stand-in"),
    "claude",
    `#!/bin/sh
    if [ $SLIPWAY_ROLE = plan ]; then echo noise >&2; ls -A; read -r script; eval "$script"; exit; fi
    cd ~/.claude; echo "$ANTHROPIC_API_KEY$OPENAI_API_KEY" $(ls -A) $(cat .credentials.json settings.json)
    echo '{"type":"assistant","message":{"content":[{"text":"Hello"},{"name":"Edit","input":{"file_path":"a.js"}}]}}'
    echo '{"claudeAiOauth":{"refreshToken":"new","plan":"max","hook":"x"}}' | tee settings.json > .credentials.json`,
  );
  Object.assign(world.env, {
    ANTHROPIC_API_KEY: "a",
    OPENAI_API_KEY: "o",
    PATH: `${world.root}/stand-in:${world.env.PATH}`,
  });
  expect(locate(world.host(), agentPath(world.host()), ["claude"])).toEqual([standIn]);
  world.settings('[agent]\npreset = "claude"');

  expect((await work()).output).toBe(
    'a .credentials.json settings.json {"claudeAiOauth":{"refreshToken":"old","plan":"pro"}}{"model":"opus"}\n' +
      "Hello\n> Edit a.js\n",
  );
  expect(JSON.parse(read(HOME, ".claude/.credentials.json"))).toEqual(login({ refreshToken: "new", plan: "pro" }));
  expect(read(HOME, ".claude/settings.json")).toContain("hooks");

  world.write(world.home, { [`scratch/agents/${spawnSync("true").pid}-killed/home/login`]: "" });
  const ask = async (prompt) => askPreset(...(await bound()), "claude", { role: "plan", prompt, timeoutMs: 60_000 });
  expect(await ask("echo {}")).toBe("{}\n");
  await expect(ask("echo Log in first >&2; false")).rejects.toThrow(
    /Claude Code exited with status 1.\n.*Log in first/s,
  );
  expect(await ask(`echo '{"type": "result", "result": "Yes"}'`)).toBe("Yes");
  await expect(ask("yes $(seq 999)")).rejects.toThrow("more than 1 MiB");
  expect(readdirSync(join(world.home, "scratch/agents"))).toEqual([]);
});

test("says how to set an agent, or to install the one that is set", () => {
  const world = createWorld();
  world.env.PATH = join(world.root, "programs");
  const refusalOf = (toml) => () => requireAgent(world.host(), parseSettings("config.toml", toml));
  const saying = (code, hint) => expect.objectContaining({ code, hint: expect.stringContaining(hint) });
  expect(refusalOf("")).toThrow(saying("no_agent", `Add [agent] to ${world.home}/config.toml`));
  expect(refusalOf('agent.preset = "codex"')).toThrow(saying("agent_missing", "npm install -g @openai/codex"));
  expect(refusalOf('agent.command = "node /a/b.mjs"')).toThrow(saying("agent_missing", "list of words"));
  program(world, world.env.PATH, "gemini", "#!/bin/sh\n");
  expect(installedPresets(world.host())).toEqual(["gemini"]);

  const settings = parseSettings("config.toml", '[agent]\ncommand = ["node", "/a/b.mjs", "--key=k"]\nenv = ["KEY"]');
  expect([agentLabel(settings.agent), agentVariables(settings)]).toEqual(["node b.mjs", ["PATH", "KEY"]]);
});
