import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { openRepository } from "../repository.ts";
import { objectFolders, writeGitView } from "./view.ts";

test("a step's git has the rig's tags and none of its branches, whether they are loose or packed", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", {});
  const [gitDir, head] = [join(shop.path, ".git"), shop.tip()];
  const { git, config } = await openRepository(world.env, { gitDir });
  async function refsIn(name) {
    const [folder, objects] = [join(world.root, name), objectFolders(gitDir)];
    await writeGitView(git, config, { folder, gitDir, commonDir: gitDir, head, base: head, target: "main", objects });
    return world.git(world.root, "--git-dir", folder, "for-each-ref", "--format=%(refname)").split("\n").slice(2);
  }
  world.git(shop.path, "branch", "secret");
  expect(await refsIn("none")).toEqual([]);
  world.git(shop.path, "tag", "-am", "One", "v1");
  world.git(shop.path, "pack-refs", "--all");
  expect(await refsIn("packed")).toEqual(["refs/tags/v1"]);
  world.git(shop.path, "tag", "v2");
  expect(await refsIn("both")).toEqual(["refs/tags/v1", "refs/tags/v2"]);
});
