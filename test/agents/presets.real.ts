// Run by `npm run test:agents`, which installs the makers' programs and takes the network away.
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { askPreset } from "../../src/changes/agents/presets.ts";
import { agentPath, locate } from "../../src/changes/agents/program.ts";
import { createWorld } from "../world.ts";
import { INSTALLED, KEY, LOGINS, logIn } from "./logins.ts";
import { toolServer } from "./tool-server.ts";
import { workbench } from "./workbench.ts";

const SHELL_TOOL = /"name":"(bash|exec_command|run_shell_command)"/i;
const OPENCODE_LOGIN = 'read = ["~/.config/opencode/opencode.json", "~/.local/share/opencode/auth.json"]';

async function withProgram(name, settings) {
  const world = createWorld();
  const server = await toolServer({ command: "git log -1 --format=%s > greeting.txt", answer: "The greeting is in." });
  const env = logIn(world, name, server.url);
  world.settings(`[agent]\n${settings}`);
  const bench = await workbench(world);
  Object.assign(world.env, env);
  // Never a copy that this machine already has.
  const [program] = locate(world.host(), agentPath(world.host()), [name]);
  expect(realpathSync(program)).toBe(realpathSync(join(INSTALLED, name)));
  return { world, server, ...bench };
}

async function doesTheTask({ world, server, work, path }) {
  const result = await work();
  expect(result, result.output).toMatchObject({ kind: "exited", status: 0 });
  expect(result.output).toMatch(/git log -1|^> bash$/m);
  expect(result.output).toContain("The greeting is in.");
  expect(readFileSync(join(path, "greeting.txt"), "utf8")).toBe("Begin\n");
  expect(world.git(path, "status", "--porcelain")).toBe("?? greeting.txt");
  expect(server.requests.at(-1)).toEqual({
    headers: expect.stringContaining(KEY),
    body: expect.stringContaining("Greet the visitor."),
  });
}

test.each(Object.keys(LOGINS))("%s does a task, answers as a model, and reports a refusal", async (name) => {
  const bench = await withProgram(name, `preset = "${name}"`);
  await doesTheTask(bench);
  expect(bench.server.requests.at(-1).body).toMatch(SHELL_TOOL);

  const { server, bound, work } = bench;
  const ask = async () =>
    askPreset(...(await bound()), name, { role: "rank", prompt: "Rank these.", timeoutMs: 120_000 });
  Object.assign(server.script, { command: undefined, answer: '{"ranking": [1, 0]}' });
  expect(JSON.parse(await ask())).toEqual({ ranking: [1, 0] });
  expect(server.requests.at(-1).body).toContain("Rank these.");
  expect(server.requests.at(-1).body).not.toMatch(SHELL_TOOL);

  Object.assign(server.script, { status: 400, answer: "The balance is too low" });
  const refused = await work();
  expect(refused).toMatchObject({ kind: "exited", output: expect.stringContaining("The balance is too low") });
  expect(refused.status).not.toBe(0);
});

test("Gemini CLI does a task over the Agent Client Protocol", async () => {
  const grants =
    'env = ["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "GEMINI_MODEL"]\nread = ["~/.gemini/settings.json"]';
  await doesTheTask(await withProgram("gemini", `acp = ["gemini", "--acp", "--skip-trust"]\n${grants}`));
});

test("OpenCode does a task over the Agent Client Protocol", async () => {
  await doesTheTask(await withProgram("opencode", `acp = ["opencode", "acp"]\n${OPENCODE_LOGIN}`));
});

test.each([
  ["claude", 'preset = "claude"'],
  ["opencode", `acp = ["opencode", "acp"]\n${OPENCODE_LOGIN}\n[model]\npreset = "opencode"`],
])("`slipway change` plans and lands a goal with %s", async (name, settings) => {
  const { world, server, shop } = await withProgram(name, settings);
  const task = { key: "t1", title: "Greet", kind: "implement", objective: "Write a greeting.", dependsOn: [] };
  server.script.answer = JSON.stringify({ title: "Greet", tasks: [task] });
  expect(await world.ok(shop.path, "change", "Greet the visitor")).toMatchObject({ state: "landed", generation: 1 });
  expect(world.git(shop.canonical, "show", "main:greeting.txt")).toBe("Begin");
});
