// Why work cannot land as it is, each with its way out.
import { refusal, type SlipwayError } from "../../host/errors.ts";
import { hintWord, inQuotes, shortSha, someOf } from "../../host/values/text.ts";
import type { Parent } from "../../store/queue/lineage.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { commandFor } from "../names.ts";
import type { Work } from "./work.ts";

const into = ({ target, lineage }: Work): string[] => (lineage.isAside ? ["--into", target] : []);

/** A client's item is the name of its branch, which `land` does not take. */
const again = (work: Work): string =>
  work.workspaceId === null
    ? "the same `slipway land` with `--again`"
    : commandFor("land", work.item, ...into(work), "--again");

const takeInTarget = ({ item, target, workspaceId, lineage }: Work): string =>
  workspaceId === null || lineage.isAside
    ? `merge the canonical's ${target} into your branch`
    : `run ${commandFor("update", item)}`;

const landedAs = ({ id, commit }: Submission): string => `submission ${id}, ${shortSha(commit ?? "")}`;

export const workUndone = (work: Work, landing: Submission, paths: readonly string[]): SlipwayError =>
  refusal(
    "work_undone",
    `${inQuotes(work.item)} has landed before (${landedAs(landing)}), but ${work.target} has lost that work since, in: ${someOf(paths)}.`,
    `To land it again, run ${again(work)}. To go on without it, ${takeInTarget(work)}.`,
  );

export const landedDifferently = (work: Work, landing: Submission): SlipwayError =>
  refusal(
    "landed_differently",
    `${inQuotes(work.item)} has landed before (${landedAs(landing)}), and no longer holds those commits. It is unclear whether it replaces that work or adds to it.`,
    `To replace it, run ${again(work)}. To keep it, first ${takeInTarget(work)}.`,
  );

export const takenOffTarget = ({ item, target, head }: Work): SlipwayError =>
  refusal(
    "nothing_to_land",
    `${inQuotes(item)} has only commits that a force push took off ${target}, up to ${shortSha(head)}, and those stay out.`,
    "Commit new work first. To bring one of those commits back, copy it with `git cherry-pick`.",
  );

const orUnstack = (work: Work): string =>
  work.workspaceId === null
    ? ""
    : ` To go on without its commits, run ${commandFor("update", work.item, "--unstack")} instead.`;

const stackedOn = (work: Work, parent: Parent): string =>
  `${inQuotes(work.item)} is stacked on ${inQuotes(parent.item)}`;

const ENDINGS: Partial<Record<Submission["state"], string>> = {
  failed: "failed",
  conflict: "conflicts with the target",
  withdrawn: "was withdrawn",
};

export function parentNotLanded(work: Work, parent: Parent, ended?: Submission): SlipwayError {
  const what = ended
    ? `whose submission ${ended.id} ${ENDINGS[ended.state] ?? "got no verdict"}`
    : parent.left === "finished"
      ? "which was finished without landing"
      : "of which another version has landed or is queued";
  const restore = parent.left === "finished" ? `${commandFor("restore", parent.item)} and ` : "";
  return refusal(
    "parent_not_landed",
    `${stackedOn(work, parent)}, ${what}.`,
    `Land that first, with ${restore}${commandFor("land", parent.item, ...into(work))}, and then this.${orUnstack(work)}`,
  );
}

export function parentRewritten(work: Work, parent: Parent): SlipwayError {
  const parents = work.lineage.parents ?? [];
  const between = parents.slice(0, parents.indexOf(parent)).reverse();
  const updates = [...between, work].map(({ item }) => commandFor("update", item));
  return refusal(
    "parent_rewritten",
    `${stackedOn(work, parent)}, which has been rewritten and no longer holds ${shortSha(parent.head)}.`,
    `Restack it with ${updates.join(", then ")}, and land again.`,
  );
}

export const branchRewritten = (work: Work, { item, head, id }: Submission): SlipwayError =>
  refusal(
    "parent_rewritten",
    `${inQuotes(work.item)} is stacked on ${inQuotes(item)} as it was in submission ${id}, which has been rewritten since.`,
    `Restack it with \`git rebase --onto ${hintWord(item)} ${head}\`, and land again. To keep that version, run ${again(work)}.`,
  );

export const parentHeld = (work: Work, parent: Parent, { id }: Submission): SlipwayError =>
  refusal(
    "parent_held",
    `${stackedOn(work, parent)}, whose submission ${id} is held.`,
    `It stays queued. \`slipway wait ${id}\` says what holds that one.`,
  );
