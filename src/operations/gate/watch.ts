import { requireLabel, watchLabels } from "../../gate/requests/watch.ts";
import type { Context, Watch } from "../context.ts";

/** Queues labelled requests, of the named rig or of all, and returns when the signal aborts. */
export async function watch(
  context: Context,
  _: object,
  { onProgress, signal = new AbortController().signal }: Watch<{ news: string }> = {},
) {
  await requireLabel(context.host);
  const rigId = context.rigName === undefined ? undefined : (await context.rig()).id;
  await watchLabels(context.host, signal, { rigId, onNews: (news) => onProgress?.({ news }) });
  return { stopped: true };
}
