// People who push past the gate. They never break main.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addTo, type Edit } from "./edits.ts";
import { changesBetween, nameOf, type Tree } from "./files.ts";
import { failureInFreshClone } from "./fresh-clone.ts";
import type { Landing } from "./model.ts";
import { summarize } from "./work.ts";
import type { World } from "./world.ts";

async function catchUp({ git, outsider, tip }: World): Promise<void> {
  await git(outsider, "fetch", "-q");
  await git(outsider, "reset", "-q", "--hard", tip);
}

async function pushIfGreen(world: World, what: string, ...flags: string[]): Promise<boolean> {
  const { git, outsider, model } = world;
  const [head, tree] = await Promise.all([git(outsider, "rev-parse", "HEAD"), world.readTree(outsider, "HEAD")]);
  const hasTwins = [...tree].some(([name, { path }]) => name !== nameOf(path));
  if (hasTwins || (await failureInFreshClone(world, outsider, head))) return false;
  await git(outsider, "push", "-q", ...flags, "origin", "main");
  world.note(`An outsider ${what}: ${summarize(model.main, tree)}`);
  model.main = tree;
  world.tip = head;
  return true;
}

async function pushTree(world: World, tree: Tree): Promise<boolean> {
  await catchUp(world);
  await world.commit(world.outsider, world.model.main, tree, "-m", `Push ${world.next()}`);
  return pushIfGreen(world, "pushes");
}

export const push = (world: World, edit: Edit): Promise<boolean> => pushTree(world, edit(world, world.model.main));

export async function revert(world: World, landing: Landing, range: string): Promise<boolean> {
  const { git, outsider } = world;
  await catchUp(world);
  const commits = (await git(outsider, "rev-list", "--first-parent", range)).split("\n");
  if (!(await world.succeeds(outsider, "revert", "--no-edit", "-m", "1", ...commits))) {
    await git(outsider, "revert", "--quit");
    return false;
  }
  landing.isReverted = await pushIfGreen(world, `reverts the landing of ${landing.parts.at(-1)?.version.item}`);
  return landing.isReverted;
}

export async function leak(world: World): Promise<void> {
  const [before, after] = [world.model.main, world.tip];
  const tree = addTo(world, before, "secrets", "password");
  const file = changesBetween(before, tree)[0]?.to;
  if (file && (await pushTree(world, tree))) world.leak = { file, after };
}

/** Drops the leak's commit if it is the last, or else rewrites every commit since, as git-filter-repo does. */
export async function purge(world: World, { file, after }: NonNullable<World["leak"]>): Promise<void> {
  const { git, outsider, machine } = world;
  await catchUp(world);
  if ((await git(outsider, "rev-parse", "HEAD~")) === after) await git(outsider, "reset", "-q", "--hard", after);
  else {
    const history = await git(outsider, "fast-export", "--no-data", "--reference-excluded-parents", `${after}..main`);
    const kept = history.split("\n").filter((line) => !line.endsWith(` ${file.path}`));
    writeFileSync(join(machine.root, "history"), `${kept.join("\n")}\n`);
    await machine.run(outsider, "sh", "-c", "git fast-import --quiet --force < ../history");
  }
  await pushIfGreen(world, "purges by force", "--force");
  for (const landing of world.model.landings) landing.range = undefined;
  world.purged.push(file.path);
  world.leak = undefined;
}
