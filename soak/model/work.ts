// What an author does in a workspace with git alone, and `start`.
import { add, type Edit } from "./edits.ts";
import { changesBetween, describe, differences, nameOf, overwrite, type Tree } from "./files.ts";
import { landedParts, ownWork, stackOf, type Version } from "./model.ts";
import { type Author, parentOf, Violation, type World } from "./world.ts";

export const summarize = (from: Tree, to: Tree): string =>
  changesBetween(from, to)
    .map((change) => `${describe(change.from)} => ${describe(change.to)}`)
    .join("; ") || "no change";

export function advance(author: Author, fields: Partial<Version>): void {
  author.version = { ...author.version, ...fields, number: author.version.number + 1 };
}

export async function start(world: World, parent?: Author): Promise<Author> {
  const item = `item${world.next()}`;
  const { path } = await world.must<{ path: string }>("start", item, ...(parent ? ["--from", parent.item] : []));
  const [head, under] = [await world.git(path, "rev-parse", "HEAD"), parent?.version];
  const tree = under?.tree ?? world.model.main;
  const wrong = differences({ tree, conflicts: [] }, await world.readTree(path, head));
  if (wrong.length > 0) throw new Violation("wrong tree", `${item} starts wrongly: ${wrong.join("; ")}`);
  const landingsSeen = world.model.landings.length;
  const version = { item, number: 0, head, tree, base: tree, landingsSeen, under, decided: [] };
  const author = { item, path, version, beneath: [] };
  world.authors.set(item, author);
  return author;
}

/** The files that the item or those under it have touched. */
const near = ({ model }: World, { version }: Author): string[] =>
  stackOf(version)
    .flatMap((each) => [
      ...changesBetween(each.base, each.tree),
      ...(landedParts(model, each.item).at(-1)?.changes ?? []),
    ])
    .map(({ name }) => name);

export async function commitTree(world: World, author: Author, tree: Tree): Promise<void> {
  const { item, path, version } = author;
  world.note(`${item} commits: ${summarize(version.tree, tree)}`);
  author.beneath.push(version);
  advance(author, { tree, head: await world.commit(path, version.tree, tree, "-m", `Work ${world.next()}`) });
}

export function commit(world: World, author: Author, edit: Edit): Promise<void> {
  const tree = edit(world, author.version.tree, near(world, author));
  return commitTree(world, author, world.random.chance(0.3) ? add(world, tree) : tree);
}

/** Takes a file out of the last commit, or else changes it in another way. */
export async function amend(world: World, author: Author, edit: Edit): Promise<void> {
  const { item, path, version, beneath } = author;
  const dropped =
    world.random.chance(0.6) && world.random.pick(changesBetween(version.tree, beneath.at(-1)?.tree ?? version.tree));
  const tree = dropped ? overwrite(version.tree, [dropped]) : edit(world, version.tree, near(world, author));
  world.note(`${item} amends: ${summarize(version.tree, tree)}`);
  advance(author, { tree, head: await world.commit(path, version.tree, tree, "--amend", "--no-edit") });
}

/** Drops the last commit. */
export async function reset(world: World, author: Author): Promise<void> {
  const { head, tree } = author.beneath.pop() ?? author.version;
  world.note(`${author.item} runs git reset --hard HEAD~: ${summarize(author.version.tree, tree)}`);
  await world.git(author.path, "reset", "-q", "--hard", head);
  advance(author, { head, tree });
}

/** Whatever git makes of a rebase is what the author means, since it is there for the author to see. */
async function rebaseOnto(world: World, author: Author, ground: Pick<Version, "base" | "under">, args: string[]) {
  const { item, path, version } = author;
  if (!(await world.succeeds(path, "rebase", "-q", ...args))) {
    world.note(`${item} gives up a rebase that conflicts`);
    await world.git(path, "rebase", "--abort");
    return;
  }
  const [head, tree] = await Promise.all([world.git(path, "rev-parse", "HEAD"), world.readTree(path, "HEAD")]);
  world.note(`${item} rebases on ${ground.under?.item ?? "main"}, and then has: ${summarize(ground.base, tree)}`);
  if (head === version.head) return;
  advance(author, { ...ground, head, tree, landingsSeen: world.model.landings.length, decided: [] });
  author.beneath = [];
  // Replaying a squashed commit adds a file again that was renamed since.
  const once = new Map([...tree].filter(([name, file]) => name === nameOf(file.path)));
  if (once.size < tree.size) await commitTree(world, author, once);
  author.beneath = [];
}

/** Gives false where a rebase would copy the commits of others, which would make them this author's. */
export async function rebase(world: World, author: Author): Promise<boolean> {
  const { git, model, purged } = world;
  const { item, path, version } = author;
  if (purged.length > 0 && (await git(path, "rev-list", "--full-history", "-1", "HEAD", "--", ...purged))) return false;
  if (!version.under) {
    await git(path, "fetch", "-q", world.canonical, "main");
    await rebaseOnto(world, author, { base: model.main, under: undefined }, ["FETCH_HEAD"]);
    return true;
  }
  const under = parentOf(world, author)?.version;
  if (!under || landedParts(model, item).length > 0 || ownWork(model, under).length === 0) return false;
  const own = await git(path, "rev-list", "--count", `${version.under.head}..HEAD`);
  if (Number(own) !== author.beneath.length) return false;
  await rebaseOnto(world, author, { base: under.tree, under }, ["--onto", under.head, version.under.head]);
  return true;
}
