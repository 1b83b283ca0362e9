// What can happen next, and how often.
import * as edits from "./edits.ts";
import { abandon, check, finish, landFully } from "./hints.ts";
import { landedParts, ownWork, stackOf } from "./model.ts";
import * as outsider from "./outsider.ts";
import { pause, resume, submit, withdraw } from "./queue.ts";
import { update } from "./update.ts";
import { amend, commit, commitTree, rebase, reset, start } from "./work.ts";
import { type Author, hasChild, isOpen, submissionsOf, type World } from "./world.ts";

const MOST_AUTHORS = 5;
const TALLEST_STACK = 3;

export interface Action {
  readonly name: string;
  /** While the queue runs, and while it is paused. */
  readonly weights: readonly [number, number];
  /** Gives false when it cannot be done now. */
  run(world: World): Promise<unknown> | false;
}

type Test = (world: World, author: Author) => boolean;

const byAuthor =
  (act: (world: World, author: Author) => Promise<unknown>, may: Test = () => true): Action["run"] =>
  (world) => {
    const author = world.random.pick([...world.authors.values()].filter((each) => may(world, each)));
    return author ? act(world, author) : false;
  };

const hasRoom = ({ authors }: World): boolean => authors.size < MOST_AUTHORS;
const hasWork: Test = ({ model }, { version }) => ownWork(model, version).length > 0;
const hasOwnCommit: Test = (_world, { beneath }) => beneath.length > 0;
const hasOpen: Test = (world, { item }) => submissionsOf(world, item).some(isOpen);
const isAlone: Test = (world, author) => !hasChild(world, author) && !hasOpen(world, author);

/** After a reset of what has landed, or may yet, nobody can tell what the author means. */
const mayReset: Test = (world, author) =>
  hasOwnCommit(world, author) &&
  isAlone(world, author) &&
  landedParts(world.model, author.item).every(({ version }) => version.number <= (author.beneath.at(-1)?.number ?? 0));

const someEdit = ({ random }: World): edits.Edit =>
  random.pick([edits.add, edits.edit, edits.remove, edits.rename]) ?? edits.add;
const committing = (edit: edits.Edit): Action["run"] => byAuthor((world, author) => commit(world, author, edit));

const land = (world: World, author: Author): Promise<unknown> =>
  world.isPaused || world.random.chance(0.25) ? submit(world, author) : landFully(world, author);

async function amendAndLand(world: World, author: Author): Promise<void> {
  await amend(world, author, someEdit(world));
  await land(world, author);
}

/** Queues the whole stack, lowest first, and then one of its authors thinks again. */
async function queueAndRegret(world: World, top: Author): Promise<void> {
  const stack = stackOf(top.version).flatMap(({ item }) => world.authors.get(item) ?? []);
  await pause(world);
  for (const author of stack) await submit(world, author);
  const author = world.random.pick(stack) ?? top;
  if (hasOwnCommit(world, author) && world.random.chance(0.7)) await amendAndLand(world, author);
  else await withdrawOne(world);
  if (world.random.chance(0.7)) await resumeAndFollow(world);
}

async function startWork(world: World, parent?: Author): Promise<void> {
  const author = await start(world, parent);
  if (world.random.chance(0.9)) await commit(world, author, someEdit(world));
}

/** A flaw with nothing else beside it, so that only a sound key keeps a pass or a cache from hiding it. */
async function slipIn(world: World): Promise<void> {
  const author = await start(world);
  const { tree } = author.version;
  for (const checks of world.suite.victims) {
    await commitTree(world, author, edits.spoilOneOf(world, tree, checks));
    await submit(world, author);
  }
  await abandon(world, author);
}

/** Most authors who were turned back do what the card says, unless they have moved on. */
export async function resumeAndFollow(world: World): Promise<void> {
  for (const { version, answer } of await resume(world)) {
    const author = world.authors.get(version.item);
    if (author?.version !== version || !answer.failure || answer.state === "withdrawn") continue;
    if (world.random.chance(0.6)) await landFully(world, author, [], answer.failure);
  }
}

function withdrawOne(world: World): Promise<void> | false {
  const submission = world.random.pick(world.submissions.filter(isOpen));
  return submission ? withdraw(world, submission) : false;
}

async function revertOne(world: World): Promise<boolean> {
  const recent = world.model.landings.filter(({ effect }) => effect.length > 0).slice(-3);
  const landing = world.random.pick(recent.filter(({ isReverted }) => !isReverted));
  if (!landing?.range || !(await outsider.revert(world, landing, landing.range))) return false;
  const author = world.authors.get(landing.parts.at(-1)?.version.item ?? "");
  if (author && world.random.chance(0.5)) await land(world, author);
  return true;
}

const mayStack: Test = (world, { version }) => hasRoom(world) && stackOf(version).length < TALLEST_STACK;

export const ACTIONS: readonly Action[] = [
  { name: "start", weights: [8, 4], run: (world) => hasRoom(world) && startWork(world) },
  { name: "stack", weights: [7, 6], run: byAuthor(startWork, mayStack) },
  { name: "add", weights: [9, 6], run: committing(edits.add) },
  { name: "edit", weights: [8, 5], run: committing(edits.edit) },
  { name: "delete", weights: [7, 5], run: committing(edits.remove) },
  { name: "rename", weights: [4, 3], run: committing(edits.rename) },
  { name: "link", weights: [3, 2], run: committing(edits.link) },
  { name: "spoil", weights: [4, 4], run: committing(edits.spoil) },
  { name: "land a flaw", weights: [4, 0], run: slipIn },
  {
    name: "amend",
    weights: [8, 6],
    run: byAuthor((world, author) => amend(world, author, someEdit(world)), hasOwnCommit),
  },
  {
    name: "replace",
    weights: [0, 6],
    run: byAuthor(amendAndLand, (world, author) => hasOwnCommit(world, author) && hasOpen(world, author)),
  },
  { name: "reset", weights: [2, 1], run: byAuthor(reset, mayReset) },
  { name: "rebase", weights: [4, 3], run: byAuthor(rebase) },
  { name: "update", weights: [5, 4], run: byAuthor(update) },
  {
    name: "unstack",
    weights: [1, 1],
    run: byAuthor(
      (world, author) => update(world, author, ["--unstack"]),
      (_world, { version }) => Boolean(version.under),
    ),
  },
  {
    name: "check",
    weights: [2, 0],
    run: byAuthor((world, author) => check(world, author, world.random.chance(0.3) ? ["--apply"] : [])),
  },
  { name: "land", weights: [10, 28], run: byAuthor(land, hasWork) },
  { name: "land anyway", weights: [2, 3], run: byAuthor(land) },
  { name: "queue and regret", weights: [3, 0], run: byAuthor(queueAndRegret, hasWork) },
  { name: "pause", weights: [2, 0], run: pause },
  { name: "withdraw", weights: [0, 5], run: withdrawOne },
  { name: "resume", weights: [0, 11], run: resumeAndFollow },
  { name: "finish", weights: [2, 1], run: byAuthor(finish) },
  { name: "finish when done", weights: [4, 1], run: byAuthor(finish, (world, author) => !hasWork(world, author)) },
  { name: "abandon", weights: [1, 0], run: byAuthor(abandon) },
  { name: "push", weights: [3, 3], run: (world) => outsider.push(world, someEdit(world)) },
  { name: "revert", weights: [2, 2], run: revertOne },
  { name: "leak", weights: [1, 0], run: (world) => !world.leak && outsider.leak(world) },
  { name: "purge", weights: [4, 4], run: (world) => (world.leak ? outsider.purge(world, world.leak) : false) },
];
