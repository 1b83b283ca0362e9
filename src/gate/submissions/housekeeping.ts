import { statSync } from "node:fs";
import { join } from "node:path";
import { KEEP_VERDICTS_MS } from "../../checks/verdicts/history.ts";
import { updateRefs } from "../../git/history/history.ts";
import { ignore } from "../../host/debug.ts";
import { listFolder, unlessMissing } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import { bind } from "../../rigs/binding.ts";
import { markUnpinned, spentPins, submissionById } from "../../store/queue/submissions.ts";
import { trialLogs } from "../../store/queue/trials.ts";
import { dropVerdictsBefore } from "../../store/queue/verdicts.ts";
import { allRigs } from "../../store/repositories/rigs.ts";

const KEEP_LOGS_MS = 14 * DAY;
const KEEP_LOGS = 2000;
/** A head that did not land may have no other ref, once its branch has moved on. */
const KEEP_PINS_MS = 7 * DAY;

const PINS = "refs/slipway/submissions/";

/** The ref that keeps a submitted commit from git's garbage collection. */
export const pinOf = (id: number): string => `${PINS}${id}`;

export async function dropSpentPins(host: Host): Promise<void> {
  for (const rig of allRigs(host)) {
    const ids = spentPins(host, rig.id, Date.now() - KEEP_PINS_MS);
    const binding = ids.length > 0 && (await bind(host, rig).catch(ignore("the rig does not bind")));
    if (!binding) continue;
    await updateRefs(binding.git, Object.fromEntries(ids.map((id) => [pinOf(id), null])));
    markUnpinned(host, ids);
  }
}

/** A command that was killed between its pin and its submission leaves a pin that no record names. */
export async function dropStrayPins(host: Host): Promise<void> {
  for (const rig of allRigs(host)) {
    const folder = join(rig.path, ".git", PINS);
    const isOld = (id: string): boolean =>
      (unlessMissing(() => statSync(join(folder, id)))?.mtimeMs ?? Infinity) < Date.now() - DAY;
    const stray = listFolder(folder).filter((id) => /^\d+$/.test(id) && isOld(id) && !submissionById(host, Number(id)));
    const binding = stray.length > 0 && (await bind(host, rig).catch(ignore("the rig does not bind")));
    if (binding) await updateRefs(binding.git, Object.fromEntries(stray.map((id) => [pinOf(Number(id)), null])));
  }
}

export async function dropOldLogs(host: Host): Promise<void> {
  dropVerdictsBefore(host, Date.now() - KEEP_VERDICTS_MS);
  const oldestFirst = listFolder(trialLogs(host)).sort((a, b) => Number(a) - Number(b));
  for (const [index, name] of oldestFirst.entries()) {
    const folder = join(trialLogs(host), name);
    if (oldestFirst.length - index <= KEEP_LOGS && Date.now() - statSync(folder).mtimeMs < KEEP_LOGS_MS) return;
    moveToTrash(host, folder);
  }
}
