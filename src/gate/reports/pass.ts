import { setTimeout as sleep } from "node:timers/promises";
import { forgeOf } from "../../forges/open.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { ignore } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import { SECOND } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { postPass } from "./commit-status.ts";

/** How long a landing waits for a forge that has stopped answering. */
const PATIENCE_MS = 5 * SECOND;

/**
 * Sets success on the heads of requests that are about to land, and on `commit` if the forge has it, because a branch
 * rule may ask for that. It never throws: the push decides, and the outbox tells the verdict afterwards.
 */
export async function reportPass(binding: Binding, submissions: readonly Submission[], commit?: string): Promise<void> {
  const requests = submissions.filter(({ request }) => request !== null);
  if (requests.length === 0) return;
  const warn = (error: unknown): void => binding.host.warn(`A pass was not reported: ${explain(error).message}`);
  let [answeredAt, isOver] = [performance.now(), false];
  async function post(): Promise<void> {
    const forge = await forgeOf(binding);
    if (!forge) return;
    await mapLimited(requests, 4, async (submission) => {
      if (isOver) return;
      await postPass(binding, forge, submission);
      answeredAt = performance.now();
    });
    if (commit === undefined || isOver) return;
    // Most forges refuse a status for a commit that has not been pushed.
    await forge
      .setStatus(commit, { state: "success", description: "Passes every check" })
      .catch(ignore("the status of a passed commit was not set"));
  }
  async function outwait(): Promise<void> {
    while (!isOver && performance.now() - answeredAt < PATIENCE_MS) await sleep(SECOND / 4);
  }
  await Promise.race([post().catch(warn), outwait()]);
  isOver = true;
}
