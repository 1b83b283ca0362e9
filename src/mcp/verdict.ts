import { type SubmissionView, viewOf } from "../gate/submissions/view.ts";
import { waitFor } from "../gate/submissions/wait.ts";
import { SECOND } from "../host/values/duration.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Call } from "./tool.ts";

/** A submission once it has ended, or as it is when the wait or the call's time is up. */
export async function awaitVerdict(
  { binding, deadline, signal }: Call & { binding: Binding },
  id: number,
  seconds = 0,
): Promise<SubmissionView> {
  const timeoutMs = Math.min(seconds * SECOND, deadline - performance.now());
  return viewOf(binding.host, await waitFor(binding.host, id, { timeoutMs, signal }));
}
