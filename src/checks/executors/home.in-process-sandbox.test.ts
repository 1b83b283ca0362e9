import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, createTrials } from "../../../test/trials.ts";
import { makeFolder } from "../../host/files/files.ts";

const WRITTEN = [".cache", ".npm", ".cargo/registry", ".local/share/pnpm/store", ".config"].map((path) => `~/${path}`);
const FOUND = ["~/.cache/ms-playwright", "~/data", "~/.cargo/config.toml"];
const READ = `read = ${JSON.stringify([...WRITTEN, ...FOUND, "~/.gitconfig", "~/missing"])}`;

test.each([
  ["with overlays", `[sandbox]\n${READ}`],
  ["with copies", `[sandbox]\noverlay = false\n${READ}`],
  ["unconfined", `[runs]\nexecutor = "open"\n[sandbox]\n${READ}`],
])("%s, a home has the grants that steps only read, and keeps what an earlier step made of it", async (_, settings) => {
  const { world, trial } = await createTrials({}, settings);
  world.write(world.env.HOME, { ".cache/ms-playwright/browser": "granted\n", ".cache/other": "" });
  world.write(world.env.HOME, { "data/set": "", ".cargo/config.toml": "" });
  const real = WRITTEN.map((path) => makeFolder(path.replace("~", world.env.HOME)));
  const write = `for each in ${WRITTEN.join(" ")}; do mkdir -p $each && touch $each/own || exit; done`;
  const elsewhere = makeFolder(join(world.root, "elsewhere"));
  const look =
    "cat ~/.cache/ms-playwright/browser ~/data/set ~/.cargo/config.toml && ls ~/.cache && git config user.name";
  const change = `git config --global user.name Changed && rm -r ~/.cache && ln -s ${elsewhere} ~/.cache`;
  const { outcome, output } = await trial(
    check("first", `${write}; ${look} && ${change}`, { needs: [], trace: true }) +
      check("second", "git config user.name"),
  );
  expect(outcome).toEqual({ kind: "passed" });
  expect(output).toBe("granted\nms-playwright\nown\nSlipway\nChanged\n");
  expect(existsSync(join(elsewhere, "ms-playwright"))).toBe(false);
  expect(real.filter((folder) => existsSync(join(folder, "own")))).toEqual([]);
});
