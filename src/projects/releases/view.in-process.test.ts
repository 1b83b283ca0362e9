import { expect, test } from "vitest";
import { releasedProject } from "../../../test/releases.ts";
import { insertChange, updateChange } from "../../store/apps/changes.ts";
import { updateProject } from "../../store/apps/projects.ts";
import { beginRelease, failRelease, movePointer, queueRelease } from "../../store/apps/releases.ts";
import { releaseOfChange } from "./view.ts";

test("a change says what is live, and why it is not", async () => {
  const { world, host, project, path } = await releasedProject();
  const { rigId, seed: commit } = project;
  const queue = (generation) => queueRelease(host, rigId, { generation, commit, restores: null });
  const serve = (bundle) => movePointer(host, beginRelease(host, project.id).id, { bundle, folder: bundle });
  const of = (generation) => releaseOfChange(host, { rigId, generation });
  const said = (generation) => `${of(generation).status}: ${of(generation).message}`;
  expect([of(null), releaseOfChange(host, { rigId: rigId + 1, generation: 1 })]).toEqual([null, null]);

  queue(1);
  expect(said(1)).toBe("releasing: The release of generation 1 is under way. Nothing is live yet.");
  serve(null);
  expect(said(1)).toBe("empty: The app shows only the placeholder, since generation 1 has no code.");
  expect(of(1).liveGeneration).toBeNull();
  queue(2);
  serve("b2");
  expect(said(2)).toBe("live: Generation 2 is live.");
  expect(said(1)).toBe("replaced: Generation 2 is live, and has replaced generation 1.");

  queue(3);
  queue(4);
  failRelease(host, beginRelease(host, project.id).id, "GET / answered 500.\nNo kettle");
  for (const generation of [3, 4])
    expect(said(generation)).toBe("failed: The release of generation 4 failed. Generation 2 is still live.");
  expect(of(2)).toMatchObject({ status: "live", liveGeneration: 2, failureReason: null });
  const fields = { rigId, goal: "Boil", clientRequestId: null, target: "main", branch: "b", isReviewed: false };
  const { id } = insertChange(host, fields);
  updateChange(host, id, { state: "landed", commit, generation: 4, endedAt: 1 });
  const shown = async () => (await world.run(path, ["change", "--show", id])).stdout;
  expect(await shown()).toContain("still live.\n  GET / answered 500.\n  No kettle\nnext: Land a fix");

  queue(5);
  serve("b5");
  expect(of(4)).toMatchObject({ status: "replaced", liveGeneration: 5, failureReason: null });

  updateProject(host, project, { status: "archived", archivedAt: Date.parse("2030-01-01T10:00Z") });
  for (const generation of [5, null]) {
    const restorableUntil = "2030-01-08T10:00:00.000Z";
    expect(of(generation)).toMatchObject({ status: "archived", liveGeneration: null, restorableUntil });
  }
  expect(await shown()).toMatch(/archived.*deleted on 2030-01-08.*\n.*slipway project restore book/);
});
