import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reaches } from "../../../test/gates.ts";
import { giteaRig } from "../../../test/gitea.ts";
import { requestsOf, startWatch, WATCHED } from "../../../test/requests.ts";
import { createWorld } from "../../../test/world.ts";

test("a label authorises one head once, with two watchers and a broken rig beside it", async () => {
  const world = createWorld();
  rmSync(join((await giteaRig(world, undefined, "broken")).path, ".git"), { recursive: true });
  const rig = await giteaRig(world);
  const requests = requestsOf(rig);
  expect(await world.json(world.root, "watch")).toMatchObject({ exit: 2, error: { code: "no_label" } });
  rig.forgeSettings(WATCHED);
  await world.ok(rig.path, "pause");
  async function isTold({ number }, ...reasons) {
    await expect.poll(() => requests.comments(number)).toEqual(reasons.map((text) => expect.stringContaining(text)));
    await expect.poll(() => requests.labels(number)).toEqual([]);
  }
  const [work, draft] = [await requests.open("work"), await requests.open("draft", undefined, "WIP: draft")];
  for (const { number } of [work, draft]) await rig.label(number, "land");
  await requests.pushTo(work, { "unwatched.txt": "" });

  const watchers = [startWatch(world), startWatch(world)];
  await isTold(work, "after it was labelled");
  await isTold(draft, "is a draft");
  expect((await world.ok(rig.path, "status")).submissions).toEqual([]);

  await rig.label(work.number, "land");
  await reaches(world, rig, 1, { state: "queued" });
  const head = await requests.pushTo(work, { "watched.txt": "" });
  await reaches(world, rig, 1, { state: "withdrawn", failure: { code: "request_pushed" } });
  await isTold(work, "after it was labelled", "no longer its head");

  await rig.label(work.number, "land");
  await reaches(world, rig, 2, { state: "queued", head });
  await rig.api("DELETE", `issues/${work.number}/labels`);
  await reaches(world, rig, 2, { state: "withdrawn", failure: { code: "label_removed" } });
  await isTold(work, "after it was labelled", "no longer its head", "was taken off");

  await world.ok(rig.path, "resume");
  await rig.label(work.number, "land");
  await reaches(world, rig, 3, { state: "landed", head });
  for (const stop of watchers)
    expect((await stop()).stderr.match(/The rig broken .* is missing/g) ?? []).not.toEqual([]);
  expect((await world.ok(rig.path, "status")).submissions).toHaveLength(3);
  await isTold(draft, "is a draft");

  // Nobody waits for a labelled request, so it is the watcher that replaces a runner with an old token.
  await world.ok(rig.path, "pause");
  await rig.label((await requests.open("later")).number, "land");
  const stopWatch = startWatch(world);
  await reaches(world, rig, 4, { state: "queued" });
  await stopWatch();
  await world.ok(rig.path, "stop");
  await world.run(rig.path, ["resume"], { env: { GITEA_TOKEN: "expired" } });
  await reaches(world, rig, 4, { state: "held" });
  startWatch(world);
  await reaches(world, rig, 4, { state: "landed" });
});
