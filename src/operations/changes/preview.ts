// Sees to it that the preview of a change that is handed to someone has an address that works.
import { setTimeout as sleep } from "node:timers/promises";
import { type ChangeView, changeView } from "../../changes/view.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { BUILD_PATIENCE_MS } from "../../projects/previews/preview.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { changeById } from "../../store/apps/changes.ts";
import { ensureServer } from "../machine/background-server.ts";

function reread(host: Host, view: ChangeView): ChangeView {
  const change = changeById(host, view.id);
  return change ? changeView(host, change) : view;
}

/** Starts a server in the background if none runs. The change can be answered without one. */
export async function withPreviewServed(host: Host, view: ChangeView): Promise<ChangeView> {
  if (!view.preview || view.previewUrl) return view;
  await ensureServer(host).catch((error: unknown) => {
    const { message, hint } = explain(error);
    host.warn(`The preview is not served: ${message} ${hint}`);
  });
  return reread(host, view);
}

/** Also waits a while for the build, so that a failure comes with the answer. */
export async function withPreviewBuilt(host: Host, waiting: ChangeView, signal?: AbortSignal): Promise<ChangeView> {
  if (waiting.preview?.status === "building") summonRunner(host);
  let view = await withPreviewServed(host, waiting);
  const deadline = performance.now() + BUILD_PATIENCE_MS;
  while (view.preview?.status === "building" && performance.now() < deadline && !signal?.aborted) {
    await sleep(100);
    view = reread(host, view);
  }
  // Someone else may have answered meanwhile, and a wait ends only at a stop or an end.
  return view.awaiting || view.endedAt !== null ? view : waiting;
}
