// Which checks a change is likely to touch, by their latest reads. A change may make a check read something new, so
// this only orders the work, and proves nothing.
import { indexTree, parentOf, type TreeIndex } from "../../git/objects/tree-index.ts";
import type { Binding } from "../../rigs/binding.ts";
import { loadSettings } from "../../settings/settings.ts";
import { lastPassOf, type ReadKind, type TrackedRead } from "../../store/queue/verdicts.ts";
import { isGraph } from "../policy/needs.ts";
import { matcherOf } from "../policy/patterns.ts";
import { POLICY_FILE, type Policy, TOOLCHAIN } from "../policy/types.ts";
import { ABSENT } from "../reads/tracked.ts";
import { remoteFor } from "../remote/placement.ts";
import { filesOfCommand, textOf } from "../verdicts/command-files.ts";
import { asBytes, expand, type Member } from "./expand.ts";

export interface Prediction {
  readonly checks: readonly string[];
  touchedBy(changedPaths: readonly string[]): string[];
}

type Touch = (path: string) => boolean;

const EVERYTHING: Touch = () => true;

function touchOf(index: TreeIndex, reads: readonly TrackedRead[]): Touch {
  const kinds = new Map<string, ReadKind>(reads.map(([path, kind, seen]) => [path, seen === ABSENT ? "below" : kind]));
  return (text) => {
    let path = asBytes(text);
    if (kinds.has(path)) return true;
    for (; path !== ""; path = parentOf(path)) {
      const kind = kinds.get(parentOf(path));
      if (kind === "below" || (kind === "listing" && !index.entries.has(path))) return true;
    }
    return false;
  };
}

/** `undefined` when every change touches every check. Workers keep their reads to themselves. */
export async function predict(
  { host, git, rig }: Binding,
  target: string,
  policy: Policy,
  tree: string,
): Promise<Prediction | undefined> {
  if (policy.hasBuiltIns || !policy.checks.some(({ trace, inputs }) => trace || inputs)) return undefined;
  if (remoteFor(host, await loadSettings(host), rig.id)) return undefined;
  const index = await indexTree(git, tree);
  const named = (entries: readonly string[]): Touch => matcherOf(entries, (path) => index.entries.has(asBytes(path)));

  function traced(step: string): Touch | undefined {
    const { reads, whole, toolchain } = lastPassOf(host, rig.id, target, step)?.basis ?? { whole: true };
    return whole || (step !== TOOLCHAIN && !toolchain) ? undefined : touchOf(index, reads ?? []);
  }

  const touchOfCheck = ({ name, group: { check } }: Member): Touch =>
    (check.trace ? traced(name) : undefined) ?? (check.inputs ? named(check.inputs) : EVERYTHING);

  const groups = expand(policy, index);
  const touches = new Map(groups.flatMap(({ members }) => members.map((member) => [member, touchOfCheck(member)])));
  const keys = policy.caches.flatMap(({ key }) => key);
  const shared = [
    named([POLICY_FILE, ...keys, ...filesOfCommand(textOf(policy.toolchain))]),
    ...(policy.checks.some(({ trace }) => trace) && policy.toolchain ? [traced(TOOLCHAIN) ?? EVERYTHING] : []),
  ];
  const checks = [...touches.keys()].map(({ name }) => name);

  function touchedBy(paths: readonly string[]): string[] {
    if (shared.some((touch) => paths.some(touch))) return checks;
    const touched = new Set<Member>();
    for (const { members, needs, check } of groups) {
      // In a row, and where `inputs` has no `needs` beside it, a check stands whatever those above it do.
      const follows = isGraph(policy) && (check.trace || check.needs);
      const isBehind = follows && needs.some((need) => need.members.some((member) => touched.has(member)));
      for (const member of members) if (isBehind || paths.some(touches.get(member) as Touch)) touched.add(member);
    }
    return [...touched].map(({ name }) => name);
  }

  return { checks, touchedBy };
}
