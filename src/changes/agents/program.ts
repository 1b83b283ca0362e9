// Finds an agent's program, and the least of the host that it needs in order to start.
import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute } from "node:path";
import { partsBeside } from "../../checks/executors/toolchains.ts";
import { shebangOf } from "../../checks/verdicts/programs.ts";
import { refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { findProgram } from "../../host/processes/subprocess.ts";
import { oneLine } from "../../host/values/text.ts";
import { recordedEnvironment, trustedPath } from "../../rigs/environment.ts";
import type { Rig } from "../../store/repositories/rigs.ts";

/** The `PATH` of the command that asked, and then the rig's: an agent may be installed after `rig add`. */
export const agentPath = (host: Host, rig?: Rig): string =>
  [trustedPath(host, rig), ...(rig ? [recordedEnvironment(host, rig).path] : [])].join(delimiter);

/** The command with `~/` spelled out and its program's full path. A relative path is left for the workspace. */
export function locate(host: Host, path: string, command: readonly string[], install?: string): string[] {
  const [name = "", ...args] = command.map((word) => word.replace(/^~(?=\/)/, () => host.paths.userHome));
  const program = /^[^\s/]+\//.test(name) ? name : findProgram(name, path);
  if (program) return [program, ...args];
  const problem = isAbsolute(name) ? "is missing, or is not executable" : "is not installed, or not on PATH";
  const remedy = /\s/.test(name)
    ? 'No shell splits a command, so give it as a list of words, such as ["node", "/path/to/script.js"], in'
    : `${install ? `Run \`${install}\`` : "Install it"}, or correct`;
  throw refusal("agent_missing", `The program ${oneLine(name)} ${problem}.`, `${remedy} ${host.paths.settings}.`);
}

const isFile = (word: string): boolean => isAbsolute(word) && existsSync(word) && statSync(word).isFile();

/** The files that a command names, their interpreters, and the packages and libraries installed with them. */
export function programPaths({ paths }: Host, path: string, words: readonly string[]): string[] {
  const files = words.filter(isFile);
  const interpreters = files
    .flatMap((file) => shebangOf(file).trim().split(/\s+/))
    .flatMap((word) => findProgram(word, path) ?? []);
  const programs = [...files.filter((file) => file === words[0]), ...interpreters];
  const libraries = programs
    .flatMap((program) => [program, realPath(program)])
    .flatMap((program) => partsBeside(dirname(program), paths.userHome))
    .filter((part) => !isInside(part, paths.state));
  // npm may have put a package's dependencies anywhere in the outermost node_modules.
  const packages = files.flatMap((file) => /^.*?\/node_modules(?=\/)/.exec(realPath(file))?.[0] ?? []);
  return [...files, ...interpreters, ...libraries, ...packages];
}
