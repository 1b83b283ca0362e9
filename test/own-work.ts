import { expect } from "vitest";
import { createWorld, policy } from "./world.ts";

export const STYLES = ["merge", "squash", "rebase"];

/** A rig that lands in one style, whose check fails beside a file called `bad`, with short ways to act and to look. */
export async function styledRig(style, files = {}, check = "test ! -e bad") {
  const world = createWorld();
  world.settings("[workspaces]\nspares = 0\n");
  const shop = await world.rig("shop", { "slipway.toml": policy(check, `[landing]\nstyle = "${style}"\n`), ...files });
  const onMain = (...args) => world.git(shop.canonical, ...args);
  const [ok, json] = [world.ok, world.json].map(
    (run) =>
      (...args) =>
        run(shop.path, ...args),
  );
  /** The files of a commit, without the two that every such rig has. */
  const filesOf = (folder, commit) =>
    world
      .git(folder, "ls-tree", "-r", "--name-only", commit)
      .split("\n")
      .filter((name) => !["README.md", "slipway.toml"].includes(name));

  function amend({ path }, changes) {
    world.write(path, changes);
    world.git(path, "add", "-A");
    world.git(path, "commit", "-q", "--amend", "--no-edit", "--allow-empty");
    return world.git(path, "rev-parse", "HEAD");
  }

  /** Someone does this to main in a clone of their own, and pushes it by force. */
  function outside(act) {
    const clone = `${world.root}/outside-${shop.tip()}`;
    world.git(world.root, "clone", "-q", shop.canonical, clone);
    act((...args) => world.git(clone, ...args), clone);
    world.git(clone, "push", "-q", "--force", "origin", "HEAD:main");
  }

  /** A clone that is no rig, on a new branch. */
  function client(branch) {
    const path = `${world.root}/client`;
    world.git(world.root, "clone", "-q", shop.canonical, path);
    world.git(path, "checkout", "-qb", branch);
    return { path, land: (...flags) => world.json(path, "land", ...flags) };
  }

  /** Runs the first command of a hint that matches. */
  function follow({ hint }, pattern = /./) {
    const command = [...hint.matchAll(/`slipway ([^`]+)`/g)].map(([, words]) => words).find((one) => pattern.test(one));
    expect(command, hint).toBeDefined();
    return json(...command.split(" "));
  }

  return {
    ...{ world, shop, ok, json, onMain, amend, outside, client, follow, work: shop.work },
    git: ({ path }, ...args) => world.git(path, ...args),
    commit: ({ path }, changes) => world.commit(path, changes),
    main: () => filesOf(shop.canonical, "main"),
    filesIn: ({ path }) => filesOf(path, "HEAD"),
    everHad: (file) => onMain("log", "--format=%h", "--full-history", "main", "--", file) !== "",
    revert: (commit = shop.tip()) => outside((git) => git("revert", "--no-edit", "-m", "1", commit)),
    queue: async (item) => (await ok("land", item, "--no-wait")).id,
  };
}
