// The bases of a new version of work that has landed: the landed version, on what the new one stands on.
import { contains, mergeBase, resolveCommit } from "../../git/history/history.ts";
import { writeCommit } from "../../git/objects/commits.ts";
import type { Binding } from "../../rigs/binding.ts";
import { before, type Landed, repeat } from "./earlier-landings.ts";

/** `versions` are the item's landings that `head` has not taken in, the latest first. `bases` are the head's own. */
export async function revisionBases(
  binding: Binding,
  head: string,
  versions: readonly Landed[],
  bases: readonly string[],
): Promise<string[]> {
  const { git } = binding;
  const [last, floor] = [versions[0] as Landed, before(versions.at(-1) as Landed)];
  const [fork, landedFork] = await Promise.all([mergeBase(git, head, floor), mergeBase(git, last.head, before(last))]);
  const isIn = async ({ head: version }: Landed, commit: string): Promise<boolean> =>
    (await resolveCommit(git, version)) !== undefined && contains(git, version, commit);
  const others = fork ? [fork] : [];
  // An earlier version is no base, or what the last one dropped from it would count as dropped by the target.
  for (const base of bases)
    if (!(await Promise.all(versions.map((one) => isIn(one, base)))).includes(true)) others.push(base);
  if (!fork || !landedFork || (await contains(git, head, landedFork))) return [last.head, ...others];
  // The landed version had more of the target than the head has, and that part is not the item's to take back.
  let tree = `${fork}^{tree}`;
  for (const version of versions.toReversed()) ({ tree } = await repeat(binding, version, tree));
  return [await writeCommit(git, { tree, parents: [fork], message: "The landed version" }), ...others];
}
