import { expect, test } from "vitest";
import { MIGRATIONS } from "../../src/store/database/migrations.ts";
import { scripted, startChange } from "../changes.ts";
import { createWorld, policy } from "../world.ts";
import { storeWorld } from "./archive.ts";

test("stores a home of the current format", async () => {
  const world = createWorld();
  scripted(world, { more: "[workspaces]\nspares = 0" });
  const shop = await world.rig("shop", { "slipway.toml": policy("test ! -e broken") });
  const run = (...args) => world.json(shop.path, ...args);
  expect((await (await startChange(world, "shop")).ended()).state).toBe("landed");
  await shop.work("landed", { "a.txt": "a\n" });
  await run("land", "landed");
  const { path } = await shop.work("kept", { broken: "" });
  await run("land", "kept");
  world.write(path, { "notes.txt": "mine\n" });
  await run("finish", "kept", "--force");
  await run("project", "create", "Book", "--slug", "book");
  world.commit((await run("--rig", "book", "start", "notes")).data.path, { "notes.md": "Soon\n" });
  await run("--rig", "book", "land", "notes");
  await run("--rig", "book", "project", "deploy");
  await run("pause");
  await shop.work("queued", { "b.txt": "b\n" });
  await run("land", "queued", "--no-wait");
  await run("stop");
  storeWorld(world, MIGRATIONS.length);
});
