import { expect, test, vi } from "vitest";
import { worker } from "../../../test/live-apps.ts";
import { waitingChange } from "../../../test/previews.ts";
import { fault } from "../../host/errors.ts";
import { changeById } from "../../store/apps/changes.ts";
import { queueRelease, releasesOf } from "../../store/apps/releases.ts";
import { smokeTest } from "../app/smoke.ts";
import { buildPreview } from "../previews/build.ts";
import { previewOf } from "../previews/preview.ts";
import { releaseNewest } from "./build.ts";

// A machine is too busy only after 2 minutes.
vi.mock("../app/smoke.ts", { spy: true });

test("a release or a preview that the machine was too busy to judge stays due, and passes at the next try", async () => {
  const { host, live, id, show, view } = await waitingChange();
  const { project } = live;
  const { signal } = new AbortController();
  const beBusy = () => smokeTest.mockRejectedValueOnce(fault("machine_busy", "Too busy.", "Try again."));
  show({ "src/worker.ts": worker('return new Response("Hi");') }, { isChecked: true });

  beBusy();
  for (const status of ["building", "ready"]) {
    await buildPreview(host, previewOf(host, changeById(host, id)), undefined, signal);
    expect(view().preview).toEqual({ status, failureReason: null });
  }

  queueRelease(host, project.rigId, { generation: 1, commit: view().head, restores: null });
  beBusy();
  for (const status of ["queued", "deployed"]) {
    await releaseNewest(host, project.id, undefined, signal);
    expect(releasesOf(host, project.id, 9)).toMatchObject([{ status, failureReason: null }]);
  }
});
