import { cp } from "node:fs/promises";
import type { Slots } from "../../gate/queue/slots.ts";
import { errorCode, explain, refusal } from "../../host/errors.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { endPreviewBuild } from "../../store/apps/previews.ts";
import { hasCode } from "../artifacts.ts";
import { bindProject } from "../find.ts";
import { testedBundle } from "../releases/build.ts";
import { type Preview, previewBundle, previewFolder } from "./preview.ts";

/** Every step but the last is safe to repeat, and the last is one write. */
export async function buildPreview(host: Host, preview: Preview, slots: Slots, signal: AbortSignal): Promise<void> {
  const { project, change, commit, name } = preview;
  try {
    moveToTrash(host, previewFolder(host, name));
    const binding = await bindProject(host, project);
    if (!(await hasCode(binding, commit)))
      throw refusal("no_code", "The project has no code yet, so there is nothing to try.", "Ask for the app itself.");
    const { folder } = await testedBundle(binding, commit, slots, signal);
    // A change may wait for longer than its checks' bundle is kept.
    await cp(folder, previewBundle(host, name), { recursive: true });
    endPreviewBuild(host, change, null);
  } catch (error) {
    // Else it stays due.
    if (!signal.aborted && errorCode(error) !== "machine_busy") endPreviewBuild(host, change, explain(error).message);
  }
}
