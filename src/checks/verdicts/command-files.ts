// The tracked files that a command plainly runs or is steered by, as far as that can be told without running it.
import { posix } from "node:path";
import type { Step } from "../executors/executor.ts";

const PYTHON = ["pyproject.toml", "setup.py", "setup.cfg"];
const NODE = ["package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc"];
export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** The files by which a version manager chooses what any command runs. */
export const VERSION_FILES = [
  ...[".nvmrc", ".node-version", ".python-version", ".ruby-version", ".tool-versions"],
  ...["mise.toml", ".mise.toml", "mise.lock", "mise/config.toml", ".mise/config.toml"],
  ...[".config/mise.toml", ".config/mise/config.toml"],
];

/** What each tool reads in the root without being told. */
const TOOLS = new Map<string, readonly string[]>([
  ["npm", NODE],
  ["npx", NODE],
  ["pnpm", ["package.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", ".npmrc"]],
  ["yarn", ["package.json", "yarn.lock", ".yarnrc", ".yarnrc.yml", ".npmrc"]],
  ["bun", ["package.json", "bun.lock", "bun.lockb", "bunfig.toml", ".npmrc"]],
  ["pip", [...PYTHON, "requirements", "*requirements*.txt", "constraints*.txt"]],
  ["uv", [...PYTHON, "uv.lock", "uv.toml"]],
  ["poetry", [...PYTHON, "poetry.lock"]],
  ["cargo", ["Cargo.toml", "Cargo.lock", ".cargo", "rust-toolchain", "rust-toolchain.toml"]],
  ["go", ["go.mod", "go.sum"]],
  ["bundle", ["Gemfile", "Gemfile.lock"]],
  ["make", MAKEFILES],
  ["just", ["justfile", "Justfile"]],
]);

/** All of a step that can name a program or a file, as `NODE_OPTIONS` does. */
export function textOf(step: Pick<Step, "run" | "env" | "services"> | undefined): string {
  if (!step) return "";
  const services = (step.services ?? []).flatMap((service) => [textOf(service), service.ready]);
  return [step.run, ...Object.values(step.env ?? {}), ...services].join("\n");
}

export const wordsOf = (command: string): string[] => [...new Set(command.match(/[\w./+:@-]+/g))];

/** The paths in a command that look like scripts. They need not exist. */
export const scriptsNamedIn = (command: string): string[] =>
  wordsOf(command)
    .filter((word) => /^(\.|bin|scripts?|\.?ci|tools)\/|\.((ba)?sh|[cm]?[jt]s|py|rb|pl)$/.test(word))
    .map((word) => posix.normalize(word))
    .filter((path) => !/^(\/|\.+(\/|$))|\/$/.test(path));

export const filesNamedBy = (command: string): string[] => [
  ...scriptsNamedIn(command),
  ...wordsOf(command).flatMap((word) => TOOLS.get(posix.basename(word).replace(/3$/, "")) ?? []),
];

/** As entries of `inputs`. Most will match nothing. */
export const filesOfCommand = (command: string): string[] => [...filesNamedBy(command), ...VERSION_FILES];
