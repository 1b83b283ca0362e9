import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { Git } from "../../git/git.ts";
import { PROMPT_BUDGET } from "./parts.ts";
import { repositorySections } from "./repository.ts";
import { repositoryAt } from "./setting.ts";

test("a commit's instructions, README and manifests are read once each, and never from outside it", async () => {
  const world = createWorld();
  const { path } = world.repository();
  world.write(world.root, { "outside.md": "Private" });
  const links = {
    "CLAUDE.md": "agents.MD",
    guides: "docs/guides",
    "far/AGENTS.md": join(world.root, "outside.md"),
    "up/AGENTS.md": "../../outside.md",
    "loop/AGENTS.md": "AGENTS.md",
  };
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    symlinkSync(target, join(path, name));
  }
  writeFileSync(join(path, "README.md"), Buffer.from("\uFEFFA shop\r\n", "utf16le"));
  const commit = world.commit(path, {
    "Agents.md": "\uFEFFUse tabs.\r\n\r\nSee @guides/style.md, @../outside.md and `@docs/agents.md`.\r\n",
    "docs/guides/style.md": "Be brief. @../../Agents.md @../../package.json",
    "docs/agents.md": "A page",
    "package.json": '{"name": "shop"}',
    "packages/cart/CLAUDE.md": "@AGENTS.md",
    "packages/cart/AGENTS.md": "Count in cents.",
    "packages/cart/README.md": "The cart",
    "packages/till/README.md": "The till",
    "packages/till/AGENTS.md": "\0binary",
    "packages/huge/AGENTS.md": "Long\n".repeat(500_000),
    "vendor/other/AGENTS.md": "Another's",
  });
  world.commit(path, { "Agents.md": "Later" });
  const git = new Git(world.env, { gitDir: join(path, ".git") });
  const prompt = repositorySections(await repositoryAt(git, commit, "Empty the Cart."), PROMPT_BUDGET);
  for (const part of [
    "instructions\n### Agents.md, CLAUDE.md\n| Use tabs.\n|\n| See @guides",
    "### docs/guides/style.md\n| Be brief.",
    "### packages/cart/AGENTS.md\n| Count in cents.\n### packages/cart/CLAUDE.md\n| @AGENTS.md\n",
    "(not shown: far/AGENTS.md, loop/AGENTS.md, up/AGENTS.md, packages/huge/AGENTS.md, packages/till/AGENTS.md)",
    "## README\n### README.md\n| A shop\n### packages/cart/README.md\n| The cart\n\n",
    '## Manifests\n### package.json\n| {"name": "shop"}\n',
  ])
    expect(prompt).toContain(part);
  expect(prompt).not.toMatch(/Private|A page|Later|Another's|binary|\r|\uFEFF/);
  expect(prompt.match(/Use tabs|Count in cents/g)).toHaveLength(2);
});
