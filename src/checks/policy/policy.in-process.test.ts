import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { Git } from "../../git/git.ts";
import { parsePolicy, policyId, readPolicy } from "./policy.ts";

const FULL = `
[toolchain]
run = """
npm ci
npm run build"""
network = true
skip_on_cache_hit = true

[[check]]
name = "test"
run = "npm test"
timeout = "1m 30s"
network = ["Example.test", "*.example.test:8443"]
inputs = ["./src/**", "package*.json"]
retries = 2

[[check]]
name = "lint"
run = "npm run lint"

[checkout]
method = "git-worktree"

[[checkout.cache]]
key = "package-lock.json"
paths = ["node_modules/", "packages/*/node_modules"]
workspaces = true

[landing]
style = "Squash"
`;

test("a tree's policy is one plain file of exactly that name", async () => {
  const world = createWorld();
  const { path } = world.repository("shop", {});
  const git = new Git(world.env, { cwd: path });
  const states = new Map();
  const stateAfter = async (files) => {
    const commit = world.commit(path, files);
    const state = await readPolicy(git, commit);
    states.set(world.git(path, "rev-parse", `${commit}^{tree}`), state);
    return state;
  };
  const problemAfter = async (files) => (await stateAfter(files)).error?.message;

  expect(await stateAfter({ "docs/slipway.toml": policy() })).toEqual({ kind: "none", id: undefined });
  expect(await stateAfter({ "slipway.toml": `\ufeff${FULL.replaceAll("\n", "\r\n")}` })).toEqual({
    kind: "valid",
    id: world.git(path, "rev-parse", "HEAD:slipway.toml"),
    policy: await parsePolicy(FULL),
  });
  expect(await problemAfter({ "slipway.toml": Buffer.from(policy(), "utf16le") })).toContain("Save it as UTF-8");
  expect(await problemAfter({ "slipway.toml": "#".repeat(70_000) })).toContain("larger than 64 KiB");
  expect(await problemAfter({ "slipway.toml": policy() })).toBeUndefined();
  expect(await problemAfter({ "Slipway.toml": policy() })).toContain("only in letter case");
  expect(await problemAfter({ "slipway.toml": null })).toContain("is named Slipway.toml");
  expect(await problemAfter({ "Slipway.toml": null, "slipway.toml/a": "" })).toContain("is a folder");
  world.write(path, { "slipway.toml": null });
  symlinkSync(policy(), join(path, "slipway.toml"));
  expect(await problemAfter({})).toContain("is a symbolic link");

  const ids = await Promise.all([...states.keys()].map((tree) => policyId(git, tree)));
  expect(ids).toEqual([...states.values()].map(({ id }) => id));
  expect(new Set(ids).size).toBe(states.size);
  expect(await policyId(git, "4b825dc642cb6eb9a060e54bf8d69288fbee4904")).toBeUndefined();
  await expect(policyId(git, "1".repeat(40))).rejects.toThrow();
});
