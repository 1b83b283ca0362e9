// Why a check ran, or whose pass it reused.
import { changedPaths } from "../../git/history/history.ts";
import { asText } from "../../git/objects/snapshots.ts";
import type { TreeIndex } from "../../git/objects/tree-index.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { RecordedRun } from "../../store/queue/trials.ts";
import { lastPassOf, type TrackedRead, type VerdictRecord } from "../../store/queue/verdicts.ts";
import type { Check } from "../policy/types.ts";
import { ABSENT, holdsIn } from "../reads/tracked.ts";
import type { TrialRequest } from "../trial-types.ts";
import type { Reuse } from "./history.ts";

export const reusedRun = (step: string, { log, submissionId: from }: VerdictRecord): RecordedRun => ({
  ...{ step, verdict: "reused", durationMs: 0, log },
  ...(from !== null && { from }),
  reason: `it passed ${from === null ? "on the target" : `for submission ${from}`}, and nothing that it depends on differs`,
});

const shown = (text: string): string => clip(oneLine(text), 200);

/** For a path of the layers. */
export const pathChanged = (path: string): string =>
  `${shown(
    asText(
      path
        .replace(/^place\//, "")
        .replace(/^home/, "~")
        .replace(/^tmp/, "/tmp"),
    ),
  )} changed`;

function differenceOf(index: TreeIndex, differing: readonly TrackedRead[], changed: readonly string[]): string {
  const within = ([path]: TrackedRead): string | undefined => {
    const name = asText(path);
    return changed.find((each) => each === name || name === "" || each.startsWith(`${name}/`));
  };
  // The last pass may be another submission's, so a difference that this one has made says more.
  const ordered = differing.toSorted(([, a], [, b]) => Number(a === "listing") - Number(b === "listing"));
  const read = ordered.slice(0, 100).find(within) ?? (ordered[0] as TrackedRead);
  const [path, kind, seen] = read;
  const name = shown(asText(path));
  if (!index.entries.has(path)) return `${name} was deleted`;
  if (kind === "listing" && seen !== ABSENT) return `the names in ${name || "the root"} changed`;
  return `${shown(within(read) ?? "") || name} ${seen === ABSENT ? "was added" : "changed"}`;
}

interface Due {
  readonly name: string;
  readonly key: string;
  readonly isTraced?: boolean;
  readonly history: readonly VerdictRecord[];
  readonly check: Check;
}

/** `index` is the tree's, for a traced check. */
export function whyRun({ binding, target, base, tree }: TrialRequest, reuse: Reuse, index?: TreeIndex) {
  let changed: Promise<string[]> | undefined;
  return async ({ name, key, isTraced, history, check }: Due): Promise<string> => {
    if (!reuse.caches) return "a fresh run was asked for";
    if (history.at(-1)?.verdict === "failed") return "it failed the last time";
    const last = lastPassOf(binding.host, binding.rig.id, target, name);
    if (!last) return "it has no earlier pass";
    if (history.length > 0) return "its pass is too old, or what a step made for it or with it is not the same";
    if (!isTraced) return check.inputs ? "its inputs changed" : "it depends on the whole tree, which changed";
    const { whole, reads = [] } = last.basis;
    if (whole) return `it depends on the whole tree, because ${whole.why}`;
    const differing = index && last.key === key ? reads.filter((read) => !holdsIn(index, read)) : [];
    if (!index || differing.length === 0) return "its command or its tools changed";
    changed ??= changedPaths(binding.git, base, tree);
    return differenceOf(index, differing, await changed);
  };
}
