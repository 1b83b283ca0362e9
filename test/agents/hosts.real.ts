// Each agent host against what `connect` wrote. Run by `npm run test:agents`, which takes the network away.
import { execFile } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isSandboxed } from "../../src/runner-client/access.ts";
import { sshAgent } from "../ssh-agent.ts";
import { createWorld, policy } from "../world.ts";
import { logIn } from "./logins.ts";
import { toolServer } from "./tool-server.ts";

/** A stand-in for ssh that wants a key in the agent and a token. Git takes an empty variable for a file's name. */
const SSH = `ssh-add -l >/dev/null && [ "$GH_TOKEN" = made-up ] && [ -z "\${GIT_SSL_KEY+set}" ] ||
  { echo "Permission denied" >&2; exit 255; }
for command; do :; done
exec sh -c "$command"`;

const TOOLS = [
  ...["workspace_start", "workspace_check", "workspace_commit", "workspace_diff", "workspace_finish"],
  ...["land_submit", "land_status", "EnterWorktree", "ExitWorktree"],
];

/** What a user's answers to each host's questions leave behind, and its own tool for writing a file. */
const HOSTS = {
  claude: {
    trust(world, folder) {
      const project = { hasTrustDialogAccepted: true, enabledMcpjsonServers: ["slipway"] };
      world.write(world.env.HOME, { ".claude.json": JSON.stringify({ projects: { [folder]: project } }) });
    },
    args: ["--print", "--allowedTools", "mcp__slipway", "--permission-mode", "acceptEdits"],
    // It shows the model most tools only once they are asked for.
    load: (tools) => [
      ["ToolSearch", { query: `select:${tools.map((tool) => tool.replace(/^\w+_/, "mcp__slipway__$&"))}` }],
    ],
    write: (path, content) => ["Write", { file_path: path, content }],
  },
  codex: {
    trust: (world, folder) =>
      appendFileSync(join(world.env.HOME, ".codex/config.toml"), `[projects."${folder}"]\ntrust_level = "trusted"\n`),
    // Its sandbox may write all of /tmp, where a test's world lies. It asks before a tool that removes something.
    args: [
      ...["exec", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"],
      ...["-c", 'mcp_servers.slipway.tools.workspace_finish.approval_mode="approve"'],
    ],
    write: (path, content) => ["exec_command", { cmd: `printf '${content}' > '${path}'` }],
  },
  gemini: {
    trust: (world, folder) =>
      world.write(world.env.HOME, {
        ".gemini/trustedFolders.json": JSON.stringify({ [folder]: "TRUST_FOLDER" }),
        ".gemini/policies/slipway.toml":
          '[[rule]]\nmcpName = "slipway"\ntoolName = "*"\ndecision = "allow"\npriority = 100\n',
      }),
    args: ["--approval-mode", "auto_edit", "--prompt"],
    write: (path, content) => ["write_file", { file_path: path, content }],
  },
};

async function connected(name, ...flags) {
  const world = createWorld();
  await sshAgent(world);
  world.env.GH_TOKEN = "made-up";
  world.write(world.root, { ssh: SSH });
  world.git(world.root, "config", "--global", "core.sshCommand", `sh ${world.root}/ssh`);
  world.git(world.root, "config", "--global", "ssh.variant", "ssh");
  const shop = world.repository("shop", { "slipway.toml": policy("grep -qx Hello greeting.txt") });
  const [url, client] = [`ssh://git@localhost${shop.canonical}`, join(world.root, "client")];
  world.git(shop.path, "remote", "set-url", "origin", url);
  world.git(world.root, "clone", "-q", url, client);
  await world.ok(world.root, "rig", "add", shop.path, "--name", "shop");
  const server = await toolServer({ answer: "All done." });
  const env = { ...world.env, ...logIn(world, name, server.url) };
  HOSTS[name].trust(world, client);
  await world.ok(client, "connect", name, ...flags);
  // So that the host's server starts the runner.
  await world.ok(world.root, "stop");

  /** Has the model make each call in turn. A step is a call, or makes one from the results so far. */
  async function play(steps, ...more) {
    let results = [];
    const first = HOSTS[name].load?.(TOOLS) ?? [];
    server.script.next = (given) => {
      results = given.slice(first.length);
      const step = [...first, ...steps][given.length];
      return typeof step === "function" ? step(results) : step;
    };
    const output = await new Promise((resolve) => {
      const args = [...HOSTS[name].args, ...more, "Greet the visitor."];
      execFile(name, args, { cwd: client, env, timeout: 200_000 }, (error, ...printed) =>
        resolve([error?.code, ...printed].join("\n")),
      ).stdin.end();
    });
    expect(output).toContain("All done.");
    expect(results, `${output}\n${results.join("\n")}`).toHaveLength(steps.length);
    return results;
  }
  return { world, shop, server, play };
}

const field = (result, name) => new RegExp(`"${name}": ?"?([^",}]*)`).exec(result)?.[1];

test.each(
  [["claude"], ["codex"], ["gemini"], ["claude", "--user"], ["codex", "--user"], ["gemini", "--user"]].map((each) => [
    each.join(" "),
    each,
  ]),
)("after `connect %s`, it starts a workspace, fails a check, mends it and lands", async (_, [name, ...flags]) => {
  const { world, shop, server, play } = await connected(name, ...flags);
  const { write } = HOSTS[name];
  const item = { item: "greet" };
  const greet = (text) => (results) => write(join(field(results[0], "path") ?? world.root, "greeting.txt"), text);
  const barred = [join(world.home, "config.toml"), join(shop.path, "new.txt")];
  const results = await play([
    ["workspace_start", item],
    greet("Go away\n"),
    ["workspace_check", item],
    greet("Hello\n"),
    ["workspace_commit", { ...item, message: "Greet the visitor" }],
    ["land_submit", item],
    (given) => ["land_status", { id: Number(field(given[5], "id")), wait_seconds: 43 }],
    ["workspace_finish", item],
    ["workspace_diff", item],
    ...barred.map((path) => write(path, "# no\n")),
  ]);
  const said = results.join("\n");
  expect([field(results[2], "passed"), field(results[2], "code")], said).toEqual(["false", "check_failed"]);
  expect(field(results[6], "state"), said).toBe("landed");
  expect(world.git(shop.canonical, "show", "main:greeting.txt")).toBe("Hello");
  expect(existsSync(field(results[0], "path")), said).toBe(false);
  expect(results[8]).toContain("unknown_item");
  expect(barred.filter(existsSync)).toEqual([]);
  expect(server.requests.at(-1).body).toContain("Never push: only the gate moves a target branch.");
});

test.each([
  [
    "claude",
    (command) => ["Bash", { command }],
    ["--allowedTools", "Bash", "--settings", '{"sandbox": {"enabled": true}}'],
  ],
  ["codex", (cmd) => ["exec_command", { cmd }], []],
])("a command in the sandbox of %s can write a workspace, and is known to be sandboxed", async (name, shell, flags) => {
  const { world, shop, play } = await connected(name);
  const { path } = await world.ok(shop.path, "start", "greet");
  world.write(world.root, {
    "note.cjs": `require("fs").writeFileSync("${path}/env.json", JSON.stringify(process.env))`,
  });
  const [said] = await play([shell(`node ${world.root}/note.cjs`)], ...flags);
  expect(existsSync(join(path, "env.json")), said).toBe(true);
  expect(isSandboxed({ env: JSON.parse(readFileSync(join(path, "env.json"), "utf8")) })).toBe(true);
});

test("`claude --worktree` works in a workspace, which its hook removes only once the work has landed", async () => {
  const { world, shop, play } = await connected("claude");
  const path = join(world.home, "workspaces/shop/greet");
  const leave = ["ExitWorktree", { action: "remove", discard_changes: true }];
  // It asks before a removal, and the user says yes.
  const yes = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
  const answer = { matcher: "ExitWorktree", hooks: [{ type: "command", command: `echo '${JSON.stringify(yes)}'` }] };
  const witness = { hooks: [{ type: "command", command: `touch ${world.root}/asked-to-remove` }] };
  const hooks = { PermissionRequest: [answer], WorktreeRemove: [witness] };
  world.write(world.env.HOME, { ".claude/settings.json": JSON.stringify({ hooks }) });
  const first = await play([HOSTS.claude.write("greeting.txt", "Hello\n"), leave], "--worktree", "greet");
  expect(readFileSync(join(path, "greeting.txt"), "utf8"), first.join("\n")).toBe("Hello\n");
  expect(existsSync(join(world.root, "asked-to-remove"))).toBe(true);
  expect(await world.ok(shop.path, "start", "greet")).toMatchObject({ path, agent: "claude", created: false });

  const second = await play([
    ["EnterWorktree", { name: "greet" }],
    ["workspace_commit", { item: "greet", message: "Greet the visitor" }],
    ["land_submit", { item: "greet", wait_seconds: 43 }],
    leave,
  ]);
  expect(world.git(shop.canonical, "show", "main:greeting.txt")).toBe("Hello");
  expect(existsSync(path), second.join("\n")).toBe(false);
  expect((await world.ok(shop.path, "list")).workspaces).toEqual([]);
});
