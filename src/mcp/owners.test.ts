import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../test/mcp.ts";
import { createWorld } from "../../test/world.ts";
import { updateWorkspace, workspaceByItem } from "../store/repositories/workspaces.ts";

async function setUp() {
  const world = createWorld();
  const shop = await world.rig();
  const as = (name: string, role?: string) => connect(world, shop, { name, role });
  const owner = async (): Promise<string | null> => (await world.ok(shop.path, "list")).workspaces[0].agent;
  return { world, shop, as, owner };
}

const warningsIn = ({ content }: { content: { text: string }[] }): string =>
  content.flatMap(({ text }) => (text.startsWith("warning: ") ? [text] : [])).join("\n");

test("a second agent can do nothing with the first one's item, until it is handed over", async () => {
  const { world, shop, as, owner } = await setUp();
  const [ann, bob] = await Promise.all([as("ann"), as("bob")]);
  const { path, head } = await ann.work("login", { "a.txt": "a" });
  world.write(path, { "draft.txt": "draft" });
  const item = "login";
  const ofWorkspace = ["start", "check", "update", "finish", "abandon"].map((verb) => `workspace_${verb}`);
  for (const tool of [...ofWorkspace, "land_submit", "request_open"])
    expect(await bob.refused(tool, { item })).toBe("role_forbids");
  const { error } = (await bob.call("workspace_commit", { item, message: "Mine" })).structuredContent;
  expect(error).toMatchObject({ code: "role_forbids", message: expect.stringContaining('"ann"') });
  expect([await owner(), world.git(path, "rev-parse", "HEAD")]).toEqual(["ann", head]);
  expect(existsSync(join(path, "draft.txt"))).toBe(true);

  expect(error.hint).toContain('give "login" to "bob"');
  const handOver = ["start", item, "--agent", "bob"];
  expect((await world.json(shop.path, ...handOver)).stderr).toMatch(/"ann".*draft\.txt.*now belongs to "bob"/s);
  await bob.ok("workspace_commit", { item, message: "Mine" });
  expect(await ann.refused("land_submit", { item })).toBe("role_forbids");
});

test("of two agents that start an item at once, one gets it, and its issue leads the other no further", async () => {
  const { world, as, owner } = await setUp();
  const agents = await Promise.all([as("ann"), as("bob")]);
  const answers = await Promise.all(agents.map(({ call }) => call("workspace_start", { item: "login" })));
  const loser = answers.findIndex(({ isError }) => isError);
  expect(answers.map(({ structuredContent }) => structuredContent.error?.code ?? "ok").sort()).toEqual([
    "ok",
    "role_forbids",
  ]);
  const workspace = workspaceByItem(world.host(), 1, "login");
  if (workspace) updateWorkspace(world.host(), workspace, { issue: 7 });
  expect(await agents[loser].refused("workspace_start", { issue: 7 })).toBe("role_forbids");
  expect(await owner()).toBe(loser === 0 ? "bob" : "ann");
});

test("the same name, the command line and a maintainer are told what is in there", async () => {
  const { world, shop, as, owner } = await setUp();
  const [ann, twin, lead] = await Promise.all([as("ann"), as("ann"), as("lead", "maintainer")]);
  const item = "login";
  const { path } = await ann.work(item, { "a.txt": "a" });
  await world.ok(shop.path, "pause");
  const { id } = await ann.ok("land_submit", { item });
  world.write(path, { "draft.txt": "draft" });
  const contents = `by the agent "ann". It has 1 commit ahead of main, and uncommitted files: draft.txt. Its submission ${id} is queued.`;
  expect(warningsIn(await twin.call("workspace_start", { item }))).toContain(contents);
  const again = await world.run(shop.path, ["start", item]);
  expect(again).toEqual({ exit: 0, stdout: `${path}\n`, stderr: expect.stringContaining(contents) });
  await lead.ok("workspace_commit", { item, message: "Draft" });
  expect(await owner()).toBe("ann");
  expect(warningsIn(await lead.call("workspace_start", { item }))).toMatch(/"ann".*2 commits.*now belongs to "lead"/);
});

test("a workspace from the command line is its --agent's, or else the first agent's to start it", async () => {
  const { world, shop, as } = await setUp();
  const [ann, bob] = await Promise.all([as("ann"), as("bob")]);
  await shop.work("named", { "a.txt": "a" }, "--agent", "ann");
  await world.ok(shop.path, "finish", "named", "--force");
  await world.ok(shop.path, "restore", "named");
  expect(await bob.refused("workspace_start", { item: "named" })).toBe("role_forbids");
  await ann.ok("workspace_update", { item: "named" });
  await shop.work("open", { "b.txt": "b" });
  expect(warningsIn(await bob.call("workspace_start", { item: "open" }))).toMatch(/no agent's name.*1 commit/);
  expect(await ann.refused("workspace_start", { item: "open" })).toBe("role_forbids");
});

test("Claude Code's hook takes no other agent's workspace, and its own is its MCP client's", async () => {
  const { world, shop, as } = await setUp();
  const [ann, claude] = await Promise.all([as("ann"), as("claude-code")]);
  const hook = (name: string) =>
    world.run(shop.path, ["hook", "worktree-create"], { input: JSON.stringify({ name, cwd: shop.path }) });
  await ann.work("login", { "a.txt": "a" });
  expect(await hook("login")).toMatchObject({ exit: 2, stdout: "", stderr: expect.stringContaining('"ann"') });
  expect((await hook("logout")).exit).toBe(0);
  expect(await hook("logout")).toMatchObject({ exit: 0, stderr: expect.stringContaining("was started before") });
  await claude.ok("workspace_update", { item: "logout" });
  expect(await ann.refused("workspace_update", { item: "logout" })).toBe("role_forbids");
});
