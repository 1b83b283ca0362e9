import { join } from "node:path";
import { expect, test } from "vitest";
import { createSigningKey, useSigningKey } from "../../../test/signing.ts";
import { createWorld } from "../../../test/world.ts";

test("with landing.sign, a starter policy, an update, a revert and their landings are all signed", async () => {
  const world = createWorld();
  const key = join(world.root, "key");
  world.write(world.root, { signers: `* ${createSigningKey(key)}\n` });
  useSigningKey(world, key);
  world.git(world.root, "config", "--global", "gpg.ssh.allowedSignersFile", join(world.root, "signers"));
  world.git(world.root, "config", "--global", "commit.gpgSign", "true");
  world.settings("[landing]\nsign = true\n");
  const shop = world.repository("shop", {});
  const starter = (await world.ok(shop.path, "init", "--remote", "origin")).policy;
  const { path } = await world.ok(shop.path, "start", "tax");
  world.commit(path, { "tax.txt": "" });
  await world.ok(starter.path, "land");
  await world.ok(path, "update");
  const { id } = await world.ok(path, "land");
  await world.ok(shop.path, "revert", id);
  expect(world.git(shop.canonical, "log", "--format=%G?", "main").split("\n")).toEqual(Array(8).fill("G"));
});
