import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

export interface Bug {
  readonly file: string;
  /** Text that the file must hold exactly once. */
  readonly sound: string;
  readonly broken: string;
}

/** Builds a copy of the source that has the bug, and gives its folder. */
export async function buildWith({ file, sound, broken }: Bug): Promise<string> {
  const pieces = readFileSync(join(PROJECT, file), "utf8").split(sound);
  if (pieces.length !== 2)
    throw new Error(
      `${file} has \`${sound}\` ${pieces.length - 1} times, not once. Plant the bug where that code is now.`,
    );
  const copy = mkdtempSync(join(tmpdir(), "slipway-planted-"));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const name of ["src", "scripts", "package.json", "tsconfig.json"])
    cpSync(join(PROJECT, name), join(copy, name), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), join(copy, "node_modules"));
  writeFileSync(join(copy, file), pieces.join(broken));
  await promisify(execFile)(process.execPath, ["scripts/build.mjs"], { cwd: copy });
  return copy;
}
