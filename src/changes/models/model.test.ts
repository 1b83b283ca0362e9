import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modelCommand, modelServer } from "../../../test/model-server.ts";
import { createWorld } from "../../../test/world.ts";
import { readText } from "../../host/files/files.ts";
import { liveProcesses } from "../../host/processes/processes.ts";
import { bind } from "../../rigs/binding.ts";
import { parseSettings } from "../../settings/schema.ts";
import { rigByName } from "../../store/repositories/rigs.ts";
import { chooseModel, modelVariables } from "./model.ts";

function setUp() {
  const world = createWorld();
  async function ask(toml, { env, ...question } = {}) {
    const host = { ...world.host(), env: { ...world.env, ...env } };
    return chooseModel(host, parseSettings("config.toml", toml)).ask({ role: "plan", prompt: "Héllo", ...question });
  }
  return { world, ask };
}

const failure = (words, code = "model_failed") => ({ code, message: expect.stringContaining(words) });
const shell = (script) => `[model]\ncommand = ${JSON.stringify(["sh", "-c", script])}\n`;

test("settings that give no usable model say how to set one", async () => {
  const { ask } = setUp();
  await expect(ask("")).rejects.toMatchObject({ code: "no_model", exit: 2, hint: expect.stringContaining("[model]") });
  await expect(ask('[agent]\ncommand = "true"')).rejects.toMatchObject({ code: "no_model" });
  for (const choice of ['command = "no-such-model"', 'preset = "codex"']) {
    await expect(ask(`[model]\n${choice}`, { env: { PATH: "" } })).rejects.toThrow("is not installed");
  }
  const local = '[model]\nprovider = "openai-compatible"\nname = "m"\n';
  for (const [toml, words] of [
    ['[model]\nprovider = "openai"', "`name`"],
    [local, "`base_url`"],
    ['[model]\ncommand = "./model"', "relative path"],
    ['[model]\ncommand = "true"\nenv = "GITHUB_TOKEN"', "cannot grant"],
    [`${local}base_url = "localhost:11434"`, "must be an address"],
  ]) {
    await expect(ask(toml)).rejects.toMatchObject(failure(words, "bad_settings"));
  }
  const variables = (toml) => modelVariables(parseSettings("", `[model]\nprovider = "anthropic"\nname = "m"\n${toml}`));
  expect(variables("")).toEqual(expect.arrayContaining(["ANTHROPIC_API_KEY", "https_proxy"]));
  expect(variables('base_url = "http://127.0.0.1"')).toEqual(variables("").filter((name) => !name.includes("KEY")));
});

test("a command gets its role and its grants, in an empty folder that is then removed", async () => {
  const { world, ask } = setUp();
  const model = modelCommand(world, ["Yés"]);
  const env = { MINE: "1", GITEA_TOKEN: "secret", GIT_DIR: "/elsewhere" };
  expect(await ask(`${model.settings}env = "MINE"`, { env, role: "rank" })).toBe("Yés");
  const [call] = model.calls();
  expect(call).toMatchObject({
    prompt: "Héllo",
    files: [],
    env: { SLIPWAY_ROLE: "rank", MINE: "1", HOME: world.env.HOME },
  });
  expect(Object.keys(call.env).filter((name) => /^GIT|SLIPWAY_HOME/.test(name))).toEqual([]);
  expect(call.cwd.startsWith(world.root) || existsSync(call.cwd)).toBe(false);
});

test("a command that fails, floods, hangs or is cancelled ends with a reason and leaves no process", async () => {
  const { world, ask } = setUp();
  expect(await ask(shell("sleep 600 & echo deaf"), { prompt: "x".repeat(2 ** 20) })).toBe("deaf\n");
  await expect(ask(shell("printf 'no\\033[2J' >&2; exit 3"))).rejects.toMatchObject(failure("status 3: no\\u001b[2J"));
  await expect(ask(shell("yes"))).rejects.toMatchObject(failure("more than 1 MiB"));
  await expect(ask(`${shell("sleep 600")}timeout = "50ms"`)).rejects.toMatchObject(failure("no answer in 50ms"));

  const file = join(world.root, "pid");
  const cancel = new AbortController();
  const asked = ask(shell(`trap '' TERM; sleep 600 & echo $! > ${file}; wait`), { signal: cancel.signal });
  await expect.poll(() => readText(file)).toMatch(/\d\n/);
  cancel.abort(new Error("Cancelled"));
  await expect(asked).rejects.toThrow("Cancelled");
  const isLeft = ({ pid, paths }) => pid === Number(readText(file)) && paths.length > 0;
  await expect.poll(async () => (await liveProcesses(world.host())).filter(isLeft)).toEqual([]);
});

test("a preset is the model when [model] names it, or when it is the agent and [model] is not set", async () => {
  const { world } = setUp();
  const { name } = await world.rig();
  const bin = join(world.root, "bin");
  world.write(bin, { claude: '#!/bin/sh\necho "$SLIPWAY_ROLE $(cat) [$(ls -A)] $MINE"\n' });
  chmodSync(join(bin, "claude"), 0o755);
  const host = { ...world.host(), env: { ...world.env, PATH: `${bin}:/usr/bin:/bin`, MINE: "mine" } };
  const binding = await bind(host, rigByName(host, name));
  const ask = (toml) => chooseModel(host, parseSettings("", toml)).ask({ binding, role: "rank", prompt: "Héllo" });
  expect(await ask('[agent]\npreset = "claude"')).toBe("rank Héllo [] \n");
  expect(await ask('[model]\npreset = "claude"\nenv = "MINE"')).toBe("rank Héllo [] mine\n");
});

test.each([
  ["anthropic", "/v1/messages", { "x-api-key": "sk-test" }],
  ["openai-compatible", "/v1/chat/completions", { authorization: "Bearer sk-test" }],
  ["openai", "/v1/chat/completions", { authorization: "Bearer sk-test" }],
])("an %s endpoint gets the prompt, and no key but the one named", async (provider, path, headers) => {
  const { ask } = setUp();
  const server = await modelServer(() => "Yés");
  const env = { KEY: "sk-test\n", ANTHROPIC_API_KEY: "sk-other", OPENAI_API_KEY: "sk-other" };
  const keyed = `${server.settings(provider)}api_key_env = "KEY"`;
  await expect(ask(keyed)).rejects.toMatchObject(failure("KEY, which is not set", "no_model_key"));
  expect(await ask(keyed, { env })).toBe("Yés");
  expect(await ask(server.settings(provider, `${server.url}/`), { env })).toBe("Yés");
  expect(server.calls).toMatchObject([{ path, headers, prompt: "Héllo", body: { model: "scripted" } }, { path }]);
  expect(JSON.stringify(server.calls[1].headers)).not.toContain("sk-");
});

test("an endpoint's failures are told in a line, without the key", async () => {
  const { ask } = setUp();
  const elsewhere = await modelServer(() => "Stolen");
  let respond = () => {};
  const server = await modelServer((_, response) => void respond(response));
  async function problem(script, { more = "", role = "plan" } = {}) {
    respond = script;
    server.calls.length = 0;
    const toml = `${server.settings()}api_key_env = "KEY"\n${more}`;
    const { code, message } = await ask(toml, { role, env: { KEY: "sk-test" } }).catch((error) => error);
    return `${code} after ${server.calls.length}: ${message}`;
  }
  const status = (code, headers) => (response) =>
    response.writeHead(code, headers).end('{"error": {"message": "Bad\\nsk-test"}}');
  expect(await problem(status(401))).toMatch(/^model_failed after 1: .*answered 401: Bad\\n\[key\]$/);
  expect(await problem(status(200))).toMatch(/^model_failed after 1: .*not a whole reply of/);
  const busy = status(503, { "retry-after-ms": "1" });
  expect(await problem(busy)).toMatch(/^model_failed after 3: .*answered 503/);
  expect(await problem(busy, { role: "rank" })).toMatch(/^model_failed after 1/);
  expect(await problem(status(307, { location: `${elsewhere.url}/v1/chat/completions` }))).toContain("answered 307");
  expect(elsewhere.calls).toEqual([]);
  expect(await problem((response) => response.end("<html>"))).toMatch(/^model_failed after 1: .*Invalid JSON/);
  expect(await problem((response) => response.write("x".repeat(2 ** 20 + 1)))).toMatch(/after 1: .*more than 1 MiB/);
  expect(await problem(() => {}, { more: 'timeout = "50ms"' })).toContain("no answer in 50ms");
  expect(await problem((response) => response.destroy(), { role: "rank" })).toMatch(/^model_failed .*Cannot connect/);
});
