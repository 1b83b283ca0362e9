// Hooks that fail, as `status` and `doctor` show them.
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { DAY } from "../host/values/duration.ts";
import { inQuotes, plural } from "../host/values/text.ts";
import { type HookFailures, hookFailures } from "../store/queue/deliveries.ts";
import { owesHooks } from "../store/queue/hook-events.ts";
import { type Hook, loadHooks } from "./hooks.ts";

/** For what was given up, unless the hook works again sooner. */
export const SHOWN_FOR_MS = 7 * DAY;

export interface HookProblem {
  /** Its place in the settings, from 1. `null` when those are not valid. */
  readonly hook: number | null;
  readonly message: string;
  readonly hint: string;
}

export const failureSentence = ({ name }: Hook, event: string, problem: string): string =>
  `On ${event}, ${name} ${problem}`;

function problemOf(host: Host, hook: Hook, { event, problem, item, owed, givenUp }: HookFailures): HookProblem {
  const counts = [
    ...(owed > 0 ? [`${plural(owed, "event")} to try again`] : []),
    ...(givenUp > 0 ? [`${plural(givenUp, "event")} given up`] : []),
  ];
  const next =
    item === null
      ? "This clears when it next succeeds."
      : `Then start ${inQuotes(item)} again, which runs it once more.`;
  return {
    hook: hook.number,
    message: `${failureSentence(hook, event, problem)} (${counts.join(", ")})`,
    hint: `Mend the hook, or what it needs; it is set in ${host.paths.settings}. ${next}`,
  };
}

/** In one rig, or with `null` in all. */
export async function hookProblems(host: Host, rigId: number | null): Promise<HookProblem[]> {
  const failures = hookFailures(host, rigId, Date.now() - SHOWN_FOR_MS);
  if (failures.length === 0 && !owesHooks(host)) return [];
  try {
    return (await loadHooks(host)).flatMap((hook) =>
      failures.filter((each) => each.hook === hook.key).map((each) => problemOf(host, hook, each)),
    );
  } catch (error) {
    const { message, hint } = explain(error);
    return [{ hook: null, message: `Hooks wait for valid settings. ${message}`, hint }];
  }
}
