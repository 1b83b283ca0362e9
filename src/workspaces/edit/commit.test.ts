import { join } from "node:path";
import { expect, test } from "vitest";
import { hook } from "../../../test/gates.ts";
import { connect } from "../../../test/mcp.ts";
import { createWorld, policy } from "../../../test/world.ts";

test("a commit needs no identity, runs no hook, concludes a merge and refuses real markers", async () => {
  const world = createWorld();
  const lesson = `${"<".repeat(7)} HEAD\nours\n=======\ntheirs\n${">".repeat(7)} other\n`;
  const shop = await world.rig("shop", {
    "slipway.toml": policy(),
    "lesson.md": lesson,
    "moved.md": `Moved\n${lesson}`,
  });
  const server = await connect(world, shop, { env: { HOME: world.root } });
  const commit = { item: "fix", message: "#12 --amend" };
  for (const name of ["pre-commit", "prepare-commit-msg", "commit-msg"])
    hook(world, join(shop.path, ".git"), name, "exit 1");
  const { path } = await server.work("fix", {
    "README.md": "ours\n",
    "lesson.md": `Heading\n=======\n${lesson}`,
    "moved.md": null,
    "new place.md": `Moved\n${lesson}`,
  });
  expect(await server.refused("workspace_commit", commit)).toBe("nothing_to_commit");
  expect(await server.refused("workspace_commit", { ...commit, message: " " })).toBe("bad_message");

  const tip = shop.push({ "README.md": "theirs\n", "theirs.md": lesson });
  expect(await server.land("fix")).toMatchObject({ state: "conflict", failure: { paths: ["README.md"] } });
  expect(await server.ok("workspace_update", { item: "fix" })).toMatchObject({
    outcome: "conflict",
    paths: ["README.md"],
  });
  expect(await server.refused("workspace_commit", commit)).toBe("conflict_markers");
  expect(world.git(path, "diff", "--name-only", "--diff-filter=U")).toBe("README.md");
  world.write(path, { "README.md": `both\r\n${">".repeat(7)} ${tip}\r\n` });
  expect(await server.refused("workspace_commit", commit)).toBe("conflict_markers");
  world.write(path, { "README.md": "both\n" });
  expect(await server.ok("workspace_commit", commit)).toMatchObject({
    merged: true,
    paths: ["README.md", "theirs.md"],
  });
  expect(world.git(path, "log", "-1", "--format=%an: %s")).toBe("Slipway: #12 --amend");
  expect(world.git(path, "rev-parse", "HEAD^2")).toBe(tip);
  expect((await server.land("fix")).state).toBe("landed");

  world.git(path, "symbolic-ref", "HEAD", "refs/heads/main");
  world.write(path, { "more.txt": "" });
  expect(await server.refused("workspace_commit", commit)).toBe("target_branch");
});
