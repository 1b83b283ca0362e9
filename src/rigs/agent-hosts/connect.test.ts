import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";

async function connected() {
  const world = createWorld();
  const shop = await world.rig();
  const client = join(world.root, "my clone");
  world.git(world.root, "clone", "-q", shop.canonical, client);
  return { world, shop, client, read: (name) => readFileSync(join(client, name), "utf8") };
}

test("connect keeps what a JSON file holds, and refuses the rig and a broken file", async () => {
  const { world, shop, client, read } = await connected();
  const other = '\t\t"other": { "command": "x" } // mine\r\n';
  world.write(client, { "real.json": `\uFEFF{\r\n\t"mcpServers": {\r\n${other}\t}\r\n}\r\n`, ".gemini/keep": "" });
  chmodSync(join(client, "real.json"), 0o660);
  symlinkSync("../real.json", join(client, ".gemini/settings.json"));
  await world.ok(client, "connect", "gemini");
  expect(read("real.json")).toMatch(/^\uFEFF.*\r\n\t\t"slipway": \{\r\n.*"other".*"x"\s*\} \/\/ mine\r\n/s);
  expect(read("real.json")).not.toMatch(/[^\r]\n/);
  expect(lstatSync(join(client, ".gemini/settings.json")).isSymbolicLink()).toBe(true);
  expect(statSync(join(client, "real.json")).mode & 0o777).toBe(0o660);
  expect((await world.ok(client, "connect", "gemini")).files[0].changed).toBe(false);

  for (const broken of ["{ nope", "[]", '{"hooks": 3}', '{"hooks": {"WorktreeCreate": {}}}']) {
    world.write(client, { ".claude/settings.json": broken });
    expect((await world.json(client, "connect", "claude")).error?.code, broken).toBe("bad_host_settings");
    expect([existsSync(join(client, ".mcp.json")), read(".claude/settings.json")]).toEqual([false, broken]);
  }
  expect((await world.json(shop.path, "connect", "cursor")).error.code).toBe("in_rig");
  expect((await world.run(shop.path, ["connect", "cursor", "--print"])).stdout).toContain('"mcpServers"');
  await world.ok(shop.path, "connect", "cursor", "--user");
  expect(existsSync(join(world.env.HOME, ".cursor/mcp.json"))).toBe(true);
  expect(world.git(shop.path, "status", "--porcelain")).toBe("");
});

test("connect edits Codex's TOML however the servers are written", async () => {
  const { world, client, read } = await connected();
  const root = 'SLIPWAY_CANONICAL_REPOSITORY_ROOT = "/old"';
  for (const before of [
    '# mine\r\n[mcp_servers.other]\r\ncommand = "x"',
    'mcp_servers = { other = { command = "x" } } # mine\n',
    '[mcp_servers]\nother.command = "x"\nslipway.command = "old" # mine\n',
    `[mcp_servers.slipway] # mine\nenv = { A = "1", ${root} }\n[mcp_servers.other]\ncommand = "x"\n`,
    `[mcp_servers.other]\ncommand = "x"\n[mcp_servers.slipway.env]\n${root}\n# mine\n`,
  ]) {
    world.write(client, { ".codex/config.toml": before });
    await world.ok(client, "connect", "codex", "--profile", "p");
    const { other, slipway } = parse(read(".codex/config.toml")).mcp_servers;
    expect(read(".codex/config.toml")).toContain("# mine");
    expect([other.command, slipway.command, slipway.env.SLIPWAY_HOME]).toEqual(["x", process.execPath, world.home]);
    expect(slipway.args.join(" ")).toContain("mcp --profile p");
    expect(slipway.env.SLIPWAY_CANONICAL_REPOSITORY_ROOT).toBeUndefined();
  }
  expect((await world.ok(client, "connect", "codex", "--profile", "p")).files[0].changed).toBe(false);
  world.write(client, { ".codex/config.toml": '[mcp_servers.slipway]\nurl = "http://127.0.0.1/mcp"\n' });
  expect((await world.json(client, "connect", "codex")).error.message).toContain("by its address");
});

test("connect upgrades an entry with the names of variables and the rig's workspaces, and keeps the user's own", async () => {
  const { world, client, read } = await connected();
  const workspaces = join(world.home, "workspaces/shop");
  Object.assign(world.env, { GH_TOKEN: "a-secret", OWN: "a-secret" });
  world.settings('[[forge]]\nkind = "gitea"\nurl = "http://127.0.0.1:1"\ntoken_env = "OWN"');
  world.write(world.env.HOME, { ".codex/config.toml": 'sandbox_workspace_write.writable_roots = ["/mine"]' });
  world.write(client, {
    ".codex/config.toml": '[mcp_servers.slipway]\ncommand = "old"\nenv_vars = [\n  "MINE", # mine\n]\n',
    ".gemini/settings.json": JSON.stringify({
      mcpServers: { slipway: { command: "old", env: { GITLAB_TOKEN: "$MINE" } } },
      context: { includeDirectories: ["/mine"] },
    }),
  });
  for (const host of ["claude", "codex", "gemini"]) {
    expect(JSON.stringify(await world.ok(client, "connect", host))).not.toContain("a-secret");
    expect((await world.ok(client, "connect", host)).files.filter(({ changed }) => changed)).toEqual([]);
  }
  const [codex, gemini] = [parse(read(".codex/config.toml")), JSON.parse(read(".gemini/settings.json"))];
  expect(read(".codex/config.toml")).toContain("# mine");
  expect(codex.mcp_servers.slipway.env_vars).toEqual(
    expect.arrayContaining(["MINE", "OWN", "GH_TOKEN", "SSH_AUTH_SOCK", "GIT_SSL_CAINFO", "https_proxy"]),
  );
  const { env } = gemini.mcpServers.slipway;
  for (const name of ["OWN", "GH_TOKEN", "SSH_AUTH_SOCK", "SSL_CERT_FILE"]) expect(env[name]).toBe(`\${${name}:-}`);
  expect(env.GITLAB_TOKEN).toBe("$MINE");
  expect(codex.sandbox_workspace_write).toEqual({ writable_roots: ["/mine", workspaces] });
  expect(gemini.context).toEqual({ includeDirectories: ["/mine", workspaces] });
  expect(JSON.parse(read(".claude/settings.json")).permissions).toEqual({ additionalDirectories: [workspaces] });
  expect(existsSync(workspaces)).toBe(true);

  world.write(world.env.HOME, { ".codex/config.toml": 'default_permissions = "mine"\n' });
  expect((await world.json(client, "connect", "codex", "--user")).stderr).toContain("let that profile write");
  expect(readFileSync(join(world.env.HOME, ".codex/config.toml"), "utf8")).not.toContain("writable_roots");
});

test("the hooks run as written, from any folder, and lose no work", async () => {
  const { world, shop, client, read } = await connected();
  await world.ok(client, "connect", "claude");
  expect((await world.ok(client, "connect", "claude")).files.map(({ changed }) => changed)).toEqual([false, false]);
  const { hooks } = JSON.parse(read(".claude/settings.json"));
  const env = { PATH: world.env.PATH, HOME: world.env.HOME };
  const fire = (event, input) =>
    execFileSync("sh", ["-c", hooks[event][0].hooks[0].command], {
      cwd: world.root,
      env,
      input: JSON.stringify(input),
      stdio: "pipe",
      encoding: "utf8",
    });
  const path = fire("WorktreeCreate", { name: "fix login", cwd: client, session_id: "s" }).trim();
  world.write(path, { "draft.txt": "work" });
  expect(() => fire("WorktreeRemove", { worktree_path: path })).toThrow("draft.txt");
  world.write(path, { "draft.txt": null });
  fire("WorktreeRemove", { worktree_path: path });
  expect(existsSync(path)).toBe(false);
  fire("WorktreeRemove", { worktree_path: path });
  expect(() => fire("WorktreeRemove", { worktree_path: shop.path })).toThrow("left alone");
  for (const input of ["", "[]", '{"name": "a", "cwd": "."}', " ".repeat(2 ** 20 + 1)]) {
    const result = await world.run(client, ["hook", "worktree-create"], { input });
    expect(result).toMatchObject({ exit: 2, stdout: "", stderr: expect.stringContaining("The hook's input") });
  }
});

test("the server starts as written, from another folder", async () => {
  const { world, shop, client, read } = await connected();
  await world.ok(client, "connect", "cursor");
  const { command, args, env } = JSON.parse(read(".cursor/mcp.json")).mcpServers.slipway;
  const agent = new Client({ name: "test", version: "1" });
  await agent.connect(
    new StdioClientTransport({ command, args, env: { HOME: world.env.HOME, ...env }, cwd: world.root }),
  );
  await agent.callTool({ name: "workspace_start", arguments: { item: "from-cursor" } }).finally(() => agent.close());
  expect(await world.ok(shop.path, "start", "from-cursor")).toMatchObject({ created: false, agent: "cursor" });
});
