import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, createTrials } from "../../../test/trials.ts";
import { makeFolder } from "../../host/files/files.ts";

const READ = 'read = ["~/.cache/ms-playwright", "~/missing"]';

test.each([
  ["with overlays", `[sandbox]\n${READ}`],
  ["with copies", `[sandbox]\noverlay = false\n${READ}`],
  ["unconfined", `[runs]\nexecutor = "open"\n[sandbox]\n${READ}`],
])("%s, a home has the user's grants, and keeps what an earlier step made of it", async (_, settings) => {
  const { world, trial } = await createTrials({}, settings);
  world.write(world.env.HOME, { ".cache/ms-playwright/browser": "granted\n", ".cache/other": "" });
  const elsewhere = makeFolder(join(world.root, "elsewhere"));
  const look = "cat ~/.cache/ms-playwright/browser && touch ~/.cache/own && ls ~/.cache && git config user.name";
  const change = `git config --global user.name Changed && rm -r ~/.cache && ln -s ${elsewhere} ~/.cache`;
  const { outcome, output } = await trial(
    check("first", `${look} && ${change}`, { needs: [], trace: true }) + check("second", "git config user.name"),
  );
  expect(outcome).toEqual({ kind: "passed" });
  expect(output).toBe("granted\nms-playwright\nown\nSlipway\nChanged\n");
  expect(existsSync(join(elsewhere, "ms-playwright"))).toBe(false);
});
