// Which programs a command would run, as far as that can be told without running anything.

import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { logIgnored } from "../../host/debug.ts";
import { logUnlessMissing } from "../../host/files/files.ts";
import { findProgram } from "../../host/processes/subprocess.ts";

/** Changes when a file is replaced or edited, or a folder gains or loses an entry. */
export function stampOf(path: string): string {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(path);
    return `${realpathSync.native(path)} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    logUnlessMissing("a path cannot be stamped", error);
    return "";
  }
}

/** For each program in a folder, since a script may call any, and overwriting one leaves no mark on the folder. */
export function stampsOfPrograms(folder: string): string[] {
  const stamp = (name: string): string[] => {
    try {
      const stats = statSync(join(folder, name));
      return stats.isFile() && stats.mode & 0o111 ? [`${name} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`] : [];
    } catch (error) {
      logUnlessMissing("a program on the PATH cannot be stamped", error);
      return [];
    }
  };
  try {
    return readdirSync(folder).flatMap(stamp);
  } catch (error) {
    // A folder may be open to enter and not to list.
    logIgnored("a folder on the PATH cannot be listed", error);
    return [stampOf(folder)];
  }
}

export function shebangOf(program: string): string {
  const start = Buffer.alloc(200);
  try {
    const file = openSync(program, "r");
    readSync(file, start);
    closeSync(file);
  } catch (error) {
    // A program may be executable and not readable.
    logIgnored("a program cannot be read", error);
  }
  return /^#!(.*)/.exec(start.toString())?.[1] ?? "";
}

const programsIn = (text: string, path: string): string[] =>
  [...new Set(text.match(/[\w./+-]+/g))].flatMap((word) =>
    word.indexOf("/") > 0 ? [] : (findProgram(word, path) ?? []),
  );

/** Stamps for every word of a command that names a program on `path`, and for the interpreters of those. */
export function resolvedPrograms(command: string, path: string): string[] {
  const named = programsIn(command, path);
  return [...named, ...named.flatMap((program) => programsIn(shebangOf(program), path))].map(stampOf);
}
