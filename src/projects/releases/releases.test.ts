import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appSource, sampleApp } from "../../../test/apps.ts";
import { releasedProject } from "../../../test/releases.ts";
import { runnerPid } from "../../runner-client/summon.ts";
import { beginRelease, movePointer, queueRelease, servedRelease } from "../../store/apps/releases.ts";
import { projectFolder } from "../find.ts";
import { pruneBundles } from "./prune.ts";
import { deployProject } from "./releases.ts";
import { releaseOfChange } from "./view.ts";

test("with no code the app is ready with no bundle, and only the main branch is released", async () => {
  const { world, path, land, app, history, released, onCanonical } = await releasedProject();
  const empty = { status: "ready", generation: 0, bundle: null, releases: [] };
  expect(await world.ok(path, "project", "deploy")).toMatchObject({ slug: "book", app: empty });

  await land("notes", { "notes.md": "Soon\n" });
  expect(history()).toHaveLength(1);
  await released("1 deployed");
  expect(app()).toMatchObject({ status: "ready", generation: 1, bundle: null });

  onCanonical("branch", "side", "main");
  await land("aside", { "aside.md": "Later\n" }, "--into", "side");
  await world.ok(path, "project", "deploy", "--no-wait");
  expect(history()).toEqual(["1 deployed"]);
});

test("the newest release overtakes the others, the pointer never goes back, and old bundles go", async () => {
  const { host, project, history } = await releasedProject();
  const queue = (generation) => queueRelease(host, project.rigId, { generation, commit: project.seed, restores: null });
  const bundles = join(projectFolder(host, project), "bundles");
  function serve(bundle) {
    const folder = join(bundles, bundle);
    mkdirSync(folder, { recursive: true });
    utimesSync(folder, 0, 0);
    movePointer(host, beginRelease(host, project.id).id, { bundle, folder });
  }
  const [overtaken] = [queue(1), queue(2)];
  serve("b2");
  movePointer(host, overtaken.id, { bundle: "b1", folder: bundles });
  queue(1);
  serve("b1");
  expect(history()).toEqual(["2 deployed", "1 superseded", "1 superseded"]);

  for (const generation of [3, 4, 5, 6, 7]) {
    queue(generation);
    serve(`b${generation}`);
  }
  mkdirSync(join(bundles, "candidate"));
  await pruneBundles(host);
  expect(readdirSync(bundles)).toEqual(["b3", "b4", "b5", "b6", "b7", "candidate"]);
});

test("an app is released, rolled back and rebuilt, through failures and a killed runner", async () => {
  const { world, host, project, path, land, app, history, released, rollBack } = await releasedProject();
  await land("app", sampleApp());
  await released("1 deployed");
  const first = servedRelease(host, project.id);
  await land("title", { "src/app.ts": appSource({ title: "Visitors" }) });
  await released("2 deployed");
  expect(app().bundle).not.toBe(first.bundle);

  // A bundle that no longer starts fails its smoke test.
  world.write(first.folder, { "worker.js": 'throw new Error("Damaged");' });
  const failed = await rollBack("--to", 1);
  expect(failed).toMatchObject({ exit: 1, data: { canonical: { generation: 3 }, app: { generation: 2 } } });
  expect(failed.data.app.releases[0].failureReason).toContain("Damaged");
  const statusOf = (generation) => releaseOfChange(host, { rigId: project.rigId, generation }).status;
  expect(statusOf(2)).toBe("live");

  rmSync(first.folder, { recursive: true });
  await deployProject(host, project);
  await released("3 building");
  process.kill(runnerPid(host), "SIGKILL");
  expect((await world.ok(path, "project", "deploy")).app).toMatchObject({ generation: 3, bundle: first.bundle });
  expect(existsSync(join(first.folder, "worker.js"))).toBe(true);

  expect([1, 2].map(statusOf)).toEqual(["replaced", "rolled_back"]);

  const emptied = await rollBack("--to", 0, "--expect", 3);
  expect(emptied.data.app).toMatchObject({ status: "ready", generation: 3, bundle: first.bundle });
  expect(emptied.data.app.releases[0].failureReason).toContain("no code");
  expect(history()).toEqual(["4 failed", "3 deployed", "3 failed", "2 superseded", "1 superseded"]);
});
