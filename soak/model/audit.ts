// Holds each landing against the model.
import { changesBetween, differences, isSame } from "./files.ts";
import { failureInFreshClone } from "./fresh-clone.ts";
import { carriedBy, landedParts, onMain, type Part, readings, stackOf } from "./model.ts";
import { type Submission, submissionsOf, Violation, type World } from "./world.ts";

const titleOf = ({ answer, version }: Submission): string => `#${answer.id} (${version.item})`;

/** A rewritten head that is submitted takes the place of the open one. */
async function requireNotReplaced(world: World, submission: Submission): Promise<void> {
  const { version, answer } = submission;
  for (const later of submissionsOf(world, version.item).filter((other) => other.answer.id > answer.id))
    if (!(await world.isAncestor(world.rig, version.head, later.version.head)))
      throw new Violation("wrong tree", `${titleOf(submission)} landed, though ${titleOf(later)} rewrote it.`);
}

/** Another item's work lands only if the answer names it, and its author has not taken it back. */
async function requireMayCarry(world: World, submission: Submission, { version }: Part): Promise<void> {
  const { item, head, number } = version;
  const carried = `${titleOf(submission)} landed the work of ${item}`;
  if (!submission.answer.includes?.includes(item)) throw new Violation("wrong answer", `${carried}, unnamed.`);
  if (!(await world.isAncestor(world.rig, head, submission.heads.get(item) ?? head)))
    throw new Violation("wrong tree", `${carried}, which its author had rewritten.`);
  const last = submissionsOf(world, item).at(-1);
  if (last && last.version.number >= number && last.answer.state !== "landed")
    throw new Violation("wrong tree", `${carried}, whose ${titleOf(last)} is ${last.answer.state}.`);
}

/** `commit` is the target right after it. That is the model's tip, for an answer that brought no commit. */
async function auditLanding(world: World, submission: Submission, commit: string): Promise<void> {
  const { model } = world;
  const { version, isAgain, answer } = submission;
  const found = commit === world.tip ? model.main : await world.readTree(world.canonical, commit);
  const stack = stackOf(version).map(({ item }) => item);
  // `--again` repeats whole landings, so an item that went with one may come back, if the answer names it.
  const items = [
    ...stack,
    ...(isAgain ? carriedBy(model, stack).filter((item) => answer.includes?.includes(item)) : []),
  ];
  // It may bring back any file that those have ever landed, as the author has it.
  const landed = items.flatMap((item) => landedParts(model, item)).flatMap(({ changes }) => changes);
  const isFree = (name: string): boolean =>
    isAgain && landed.some((change) => change.name === name) && isSame(found.get(name), version.tree.get(name));
  const wrongBy = (reading: Part[]): string[] => differences(onMain(model, reading), found, isFree);
  const all = readings(model, version);
  const parts = all.find((reading) => wrongBy(reading).length === 0) ?? all[0];
  const wrong = wrongBy(parts);
  if (wrong.length > 0) throw new Violation("wrong tree", `${titleOf(submission)} landed: ${wrong.join("; ")}`);

  const effect = changesBetween(model.main, found);
  if (commit !== world.tip) await requireNotReplaced(world, submission);
  for (const part of parts.slice(0, -1))
    if (part.changes.some(({ name }) => effect.some((change) => change.name === name)))
      await requireMayCarry(world, submission, part);
  const stranger = answer.includes?.find((item) => !items.includes(item));
  if (stranger && commit !== world.tip)
    throw new Violation("wrong answer", `${titleOf(submission)} names ${stranger}, which is not under it.`);

  model.landings.push({ parts, effect, range: `${world.tip}..${commit}`, isReverted: false });
  model.main = found;
  world.tip = commit;
  world.count("landings");
  for (const { verdict } of answer.checks ?? []) world.count(`checks of landings: ${verdict}`);
}

/** Every tip that was pushed passes. The commits inside a batch need not. */
async function auditTips(world: World, added: readonly string[]): Promise<void> {
  const { git, canonical, purged } = world;
  const pushed = await git(canonical, "rev-list", "--walk-reflogs", `-${added.length}`, "main");
  for (const tip of added.filter((commit) => pushed.includes(commit))) {
    const failure = await failureInFreshClone(world, canonical, tip);
    if (failure) throw new Violation("red tip", `In a fresh clone of ${tip}, ${failure}.`);
  }
  const back = purged.length > 0 && (await git(canonical, "rev-list", "--full-history", "-1", "main", "--", ...purged));
  if (back) throw new Violation("wrong tree", `A purged file is back in the history, with ${back}.`);
}

/** Call it when no submission is open, with those that have ended since the last call. */
export async function audit(world: World, ended: readonly Submission[]): Promise<void> {
  const log = await world.git(world.canonical, "rev-list", "--first-parent", "--reverse", `${world.tip}..main`);
  const added = log.split("\n").filter(Boolean);
  const placeOf = ({ answer }: Submission): number => added.indexOf(answer.commit ?? "");
  // The order is main's own, since lanes let a submission land past an earlier one.
  const landed = ended.filter(({ answer }) => answer.state === "landed");
  // One that changes nothing answers with the commit of another, which then comes first.
  const format = "--format=%(trailers:key=Slipway-Submission,valueonly)";
  const authored =
    landed.length > 1 ? (await world.git(world.canonical, "log", format, `${world.tip}..main`)).split("\n") : [];
  const rankOf = (one: Submission): number => placeOf(one) + (authored.includes(String(one.answer.id)) ? 0 : 0.5);
  for (const submission of landed.toSorted((a, b) => rankOf(a) - rankOf(b)))
    await auditLanding(world, submission, added[placeOf(submission)] ?? world.tip);
  if (added.length === 0) return;
  if (world.tip !== added.at(-1)) throw new Violation("wrong tree", `No answer accounts for ${added.at(-1)} on main.`);
  await auditTips(world, added);
}
