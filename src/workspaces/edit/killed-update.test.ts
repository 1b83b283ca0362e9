import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { styledRig } from "../../../test/own-work.ts";

const REAL_GIT = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();

test("an update that is killed between the files and the branch is completed by the next", async () => {
  const { world, shop, work, ok, git, filesIn } = await styledRig("merge");
  const item = await work("item", { "own.txt": "o\n" });
  shop.push({ "theirs.txt": "t\n" });
  const bin = `${world.root}/bin`;
  const dies = `case "$*" in *"slipway update") kill -9 $PPID; exit 1;; esac`;
  world.write(bin, { git: `#!/bin/sh\n${dies}\nexec ${REAL_GIT} "$@"\n` });
  chmodSync(`${bin}/git`, 0o755);

  const killed = await world.run(shop.path, ["update", "item"], { env: { PATH: `${bin}:${world.env.PATH}` } });
  expect([killed.exit, git(item, "status", "--short")]).toEqual([null, "A  theirs.txt"]);

  await ok("update", "item");
  expect([filesIn(item), git(item, "status", "--short")]).toEqual([["own.txt", "theirs.txt"], ""]);
});
