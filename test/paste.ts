import { spawnSync } from "node:child_process";
import { ENTRY } from "./world.ts";

/** Runs each command that a text offers, as a person would who pastes it into a shell in their home folder. */
export const pasteAll = (world, text) =>
  [...text.matchAll(/`(slipway [^`]+)`/g)].map(([, command]) =>
    spawnSync("sh", ["-c", `slipway() { "$0" '${ENTRY}' "$@"; }; ${command}`, process.execPath], {
      cwd: world.env.HOME,
      env: world.env,
      encoding: "utf8",
    }),
  );
