// Authors who do what a refusal tells them to, and notice when that does not help.
import { mend } from "./edits.ts";
import { changesBetween } from "./files.ts";
import { changesMain, ownWork } from "./model.ts";
import { type Refusal, waysIn } from "./product.ts";
import { submit } from "./queue.ts";
import { update } from "./update.ts";
import { advance, commitTree } from "./work.ts";
import { type Author, Violation, type World } from "./world.ts";

const MOST_REFUSALS = 10;

/** `check`, and with `--apply` a commit of what the fixer wrote. */
export async function check(world: World, author: Author, flags: readonly string[] = []): Promise<void> {
  const { item, path, version } = author;
  const { error } = await world.slipway("check", item, ...flags);
  if (error?.code === "crashed") throw new Violation("wrong answer", `The check of ${item} crashed.`);
  if (!(await world.git(path, "status", "--porcelain"))) return;
  if (!flags.includes("--apply")) throw new Violation("wrong tree", `The check of ${item} changed its workspace.`);
  const head = await world.commit(path, version.tree, version.tree, "-m", `Tidy ${world.next()}`);
  const tree = await world.readTree(path, head);
  const stray = changesBetween(version.tree, tree).find(
    ({ from, to }) => from?.path !== to?.path || from?.text.replace("\nuntidy", "\ntidy") !== to?.text,
  );
  if (stray) throw new Violation("wrong tree", `\`check --apply\` changed ${stray.name} as no step did.`);
  author.beneath.push(version);
  advance(author, { head, tree });
}

async function restore(world: World, item: string): Promise<void> {
  const { error, isRepeat } = await world.slipway("restore", item);
  const author = world.finished.get(item);
  if (!author || (error && !isRepeat)) throw new Violation("useless hint", `${item} cannot be restored.`);
  world.authors.set(item, author);
}

async function mendWork(world: World, author: Author): Promise<void> {
  const tree = mend(world, author.version.tree);
  if (tree !== author.version.tree) await commitTree(world, author, tree);
}

/** Gives the flags of the author's own `land`, if the hint comes to that. */
async function follow(world: World, author: Author, refusal: Refusal): Promise<string[]> {
  world.count(`hints followed: ${refusal.code}`);
  const before = author.version;
  let landFlags: string[] = [];
  for (const [verb = "", ...words] of world.random.pick(waysIn(refusal)) ?? []) {
    const flags = words.filter((word) => word.startsWith("-"));
    const named = words.find((word) => !word.startsWith("-"));
    const subject = named === undefined ? author : world.authors.get(named);
    if (verb === "land" && subject === author) {
      landFlags = flags;
      break;
    }
    if (verb === "land" && subject) await landFully(world, subject, flags);
    else if (verb === "update" && subject) await update(world, subject, flags);
    else if (verb === "check" && subject) await check(world, subject, flags);
    else if (verb === "restore" && named) await restore(world, named);
    else await world.must(verb, ...words);
  }
  if (!refusal.check) return landFlags;
  // "Fix it" takes the target's files, where the workspace alone shows nothing wrong.
  await mendWork(world, author);
  if (author.version === before) await update(world, author);
  await mendWork(world, author);
  return landFlags;
}

/** Follows hints until the work has landed. `card` may be an old one, so it does not count as a try. */
export async function landFully(world: World, author: Author, flags: string[] = [], card?: Refusal): Promise<void> {
  let last: Refusal | undefined;
  let next = card ? await follow(world, author, card) : flags;
  for (let round = 0; round < MOST_REFUSALS; round++) {
    const refusal = await submit(world, author, next);
    if (!refusal) return;
    // A second failed check may have another cause. Any other refusal that comes straight back was not helped.
    if (!refusal.check && refusal.code === last?.code && refusal.hint === last.hint) break;
    last = refusal;
    next = await follow(world, author, refusal);
  }
  throw new Violation("useless hint", `${author.item} cannot land by following this: ${last?.hint}`);
}

async function tryToFinish(world: World, author: Author): Promise<Refusal | undefined> {
  const { model } = world;
  const { item, version } = author;
  const { error, isRepeat } = await world.slipway("finish", item);
  if (error && !(isRepeat && error.code === "unknown_item")) return error;
  if (changesMain(model, [{ version, changes: ownWork(model, version) }]))
    throw new Violation("lost work", `${item} was finished with work that has not landed.`);
  world.authors.delete(item);
  world.finished.set(item, author);
  return undefined;
}

export async function finish(world: World, author: Author): Promise<void> {
  const refusal = await tryToFinish(world, author);
  if (!refusal || world.isPaused) return;
  await landFully(world, author, [], refusal);
  if (await tryToFinish(world, author))
    throw new Violation("useless hint", `${author.item} cannot finish by following this: ${refusal.hint}`);
}

/** Gives the work up. */
export async function abandon(world: World, author: Author): Promise<void> {
  const { item } = author;
  const { error, isRepeat } = await world.slipway("finish", item, "--force");
  if (error && !(isRepeat && error.code === "unknown_item"))
    throw new Violation("wrong answer", `${item} cannot be finished by force.`);
  world.authors.delete(item);
  world.finished.set(item, author);
}
