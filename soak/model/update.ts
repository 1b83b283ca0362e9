// `slipway update`, with its conflicts resolved, held against the model.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { differences, merge, nameOf, type Tree } from "./files.ts";
import { lostLanding, onMain, ownWork, unlanded, type Version } from "./model.ts";
import { type Refusal, waysIn } from "./product.ts";
import { advance, summarize } from "./work.ts";
import { type Author, Violation, type World } from "./world.ts";

const MOST_TRIES = 6;

/** Takes the author's or the target's side of each file, under whichever paths the merge left it. */
async function resolve(world: World, { item, path, version }: Author, names: readonly string[]): Promise<void> {
  for (const folder of world.suite.folders)
    for (const file of readdirSync(join(path, folder)))
      if (names.includes(nameOf(file))) rmSync(join(path, folder, file));
  const side = world.random.chance(0.7) ? version.tree : world.model.main;
  const chosen: Tree = new Map([...side].filter(([name]) => names.includes(name)));
  world.note(`${item} resolves ${names.join(", ")}: ${summarize(new Map(), chosen)}`);
  await world.commit(path, new Map(), chosen, "-m", `Resolve ${world.next()}`);
}

/** A refusal may ask for an update of the items below first. */
async function clearTheWay(world: World, author: Author, refusal: Refusal): Promise<void> {
  world.count(`hints followed: ${refusal.code}`);
  for (const [verb, item = "", ...flags] of waysIn(refusal)[0] ?? []) {
    const other = world.authors.get(item);
    if (verb === "update" && other && other !== author) await update(world, other, flags);
  }
}

/** The names of the files that the author had to decide. */
async function updateAndResolve(world: World, author: Author, flags: readonly string[]): Promise<string[]> {
  const resolved: string[] = [];
  for (let round = 0; round < MOST_TRIES; round++) {
    const { data, error } = await world.slipway<{ outcome: string; paths: string[] }>("update", author.item, ...flags);
    if (error) await clearTheWay(world, author, error);
    else if (data.outcome !== "conflict") return resolved;
    else {
      const names = [...new Set(data.paths.map(nameOf))];
      await resolve(world, author, names);
      resolved.push(...names);
    }
  }
  throw new Violation("useless hint", `The update of ${author.item} never goes through.`);
}

/** The stack below a head, with each item as it is now if the head has taken that in. */
async function groundOf(world: World, head: string, under: Version | undefined): Promise<Version | undefined> {
  if (!under) return undefined;
  const now = world.authors.get(under.item)?.version;
  const taken = now && (await world.isAncestor(world.rig, now.head, head)) ? now : under;
  const below = await groundOf(world, head, taken.under);
  return below === taken.under ? taken : { ...taken, under: below };
}

/** An update goes on without work that main has lost. It may keep that if the author, or a force push, has rewritten it. */
async function keepsLostWork(world: World, version: Version, found: Tree, isFree: (name: string) => boolean) {
  const { model } = world;
  const lost = lostLanding(model, version);
  const landed = lost?.parts.find((part) => part.version.item === version.item)?.version;
  if (!landed || (lost?.range && (await world.isAncestor(world.rig, landed.head, version.head)))) return false;
  return differences(onMain(model, unlanded(model, version, lost)), found, isFree).length === 0;
}

export async function update(world: World, author: Author, flags: readonly string[] = []): Promise<void> {
  const { model } = world;
  const { item, path, version } = author;
  const resolved = await updateAndResolve(world, author, flags);
  const [head, tree] = await Promise.all([world.git(path, "rev-parse", "HEAD"), world.readTree(path, "HEAD")]);
  const under = flags.includes("--unstack") ? undefined : await groundOf(world, head, version.under);
  const ground = onMain(model, unlanded(model, under));
  const expected = merge(ground.tree, ownWork(model, version));
  const isFree = (name: string): boolean =>
    [resolved, ground.conflicts, version.decided].some((names) => names.includes(name));
  const wrong = differences(expected, tree, isFree);
  if (wrong.length > 0 && !(await keepsLostWork(world, { ...version, under }, tree, isFree)))
    throw new Violation("wrong tree", `After the update of ${item}: ${wrong.join("; ")}`);
  if (head === version.head && under === version.under) return;
  const landingsSeen = model.landings.length;
  advance(author, { head, tree, base: ground.tree, under, decided: ground.conflicts, landingsSeen });
  author.beneath = [];
}
