// Run by `npm run test:agents`, which installs the makers' programs and takes the network away.
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { askPreset } from "../../src/changes/agents/presets.ts";
import { agentPath, locate } from "../../src/changes/agents/program.ts";
import { createWorld } from "../world.ts";
import { INSTALLED, KEY, LOGINS, logIn } from "./logins.ts";
import { TOKENS, toolServer } from "./tool-server.ts";
import { workbench } from "./workbench.ts";

const SHELL_TOOL = /"name":"(bash|exec_command|run_shell_command)"/i;
const OPENCODE_LOGIN = 'read = ["~/.config/opencode/opencode.json", "~/.local/share/opencode/auth.json"]';

/** The others know no prices. */
const PRICING = ["claude", "opencode"];
const COST = { amount: expect.toSatisfy((amount) => amount > 0), currency: "USD" };

const tokensOf = (requests) => Object.fromEntries(Object.entries(TOKENS).map(([kind, n]) => [kind, n * requests]));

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
  return result;
}

test.each(Object.keys(LOGINS))("%s does a task, answers as a model, and reports a refusal", async (name) => {
  const bench = await withProgram(name, `preset = "${name}"`);
  const { tokens, cost } = await doesTheTask(bench);
  expect(tokens).toEqual(tokensOf(bench.server.requests.length));
  expect(cost).toEqual(PRICING.includes(name) ? COST : undefined);
  expect(bench.server.requests.at(-1).body).toMatch(SHELL_TOOL);

  const { server, bound, work } = bench;
  let used: unknown;
  const onUsage = (report) => (used = report.tokens);
  const ask = async () =>
    askPreset(...(await bound()), name, { role: "rank", prompt: "Rank these.", timeoutMs: 120_000, onUsage });
  Object.assign(server.script, { command: undefined, answer: '{"ranking": [1, 0]}' });
  expect(JSON.parse(await ask())).toEqual({ ranking: [1, 0] });
  expect(used).toEqual(TOKENS);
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
  const bench = await withProgram("gemini", `acp = ["gemini", "--acp", "--skip-trust"]\n${grants}`);
  expect((await doesTheTask(bench)).tokens).toEqual(tokensOf(bench.server.requests.length));
});

test("OpenCode does a task over the Agent Client Protocol", async () => {
  const bench = await withProgram("opencode", `acp = ["opencode", "acp"]\n${OPENCODE_LOGIN}`);
  // It gives the tokens of its last request only.
  expect(await doesTheTask(bench)).toMatchObject({ tokens: TOKENS, cost: COST });
});

test.each([
  ["claude", 'preset = "claude"'],
  ["opencode", `acp = ["opencode", "acp"]\n${OPENCODE_LOGIN}\n[model]\npreset = "opencode"`],
])("`slipway change` plans and lands a goal with %s", async (name, settings) => {
  const { world, server, shop } = await withProgram(name, settings);
  const task = { key: "t1", title: "Greet", kind: "implement", objective: "Write a greeting.", dependsOn: [] };
  server.script.answer = JSON.stringify({ title: "Greet", tasks: [task] });
  expect(await world.ok(shop.path, "change", "Greet the visitor")).toMatchObject({
    ...{ state: "landed", generation: 1 },
    usage: { calls: 2, tokens: { calls: 2 }, costs: [{ ...COST, calls: 2 }] },
    tasks: [{ usage: { calls: 1, costs: [COST] } }],
  });
  expect(world.git(shop.canonical, "show", "main:greeting.txt")).toBe("Begin");
});
