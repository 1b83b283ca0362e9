import { expect, test } from "vitest";
import { changeView } from "../../src/changes/view.ts";
import { changeById } from "../../src/store/apps/changes.ts";
import { MIGRATIONS } from "../../src/store/database/migrations.ts";
import { connect } from "../../src/store/database/sqlite.ts";
import { createWorld } from "../world.ts";
import { schemaOf, storedLines, unpackWorld } from "./archive.ts";

const FORMATS = MIGRATIONS.map((_, index) => index + 1);

test.each(FORMATS)("format %i has the schema of its stored home", (format) => {
  const connection = connect(":memory:", 0);
  for (const migration of MIGRATIONS.slice(0, format)) connection.exec(migration);
  const advice = "Homes of this format exist. Add a migration instead, then run `npm run store-home`.";
  expect(schemaOf(connection), advice).toEqual(storedLines(format).flatMap(({ sql }) => sql ?? []));
});

test.each(FORMATS)("a home of format %i opens whole, and work goes on in it", async (format) => {
  const world = createWorld();
  unpackWorld(world, format);
  const shop = (...args) => world.ok(world.root, "--rig", "shop", ...args);
  expect((await world.ok(world.root, "rig", "sync")).rigs).toMatchObject([{ name: "book" }, { name: "shop" }]);
  expect((await shop("list")).workspaces.map(({ item }) => item)).toEqual(["landed", "queued"]);
  const { paused, submissions } = await shop("status");
  expect([paused, ...submissions.slice(-3).map(({ state }) => state)]).toEqual([true, "landed", "failed", "queued"]);
  expect(changeView(world.host(), changeById(world.host(), 1))).toMatchObject({ state: "landed", goal: "Do the work" });
  expect(await world.ok(world.root, "--rig", "book", "project", "deploy")).toMatchObject({ app: { generation: 1 } });
  expect(world.git((await shop("restore", "kept")).path, "status", "-sb")).toBe("## slipway/kept\n?? notes.txt");
  await shop("resume");
  expect(await shop("wait", submissions.at(-1).id)).toMatchObject({ state: "landed", generation: 3 });
});
