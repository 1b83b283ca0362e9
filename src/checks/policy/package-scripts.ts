// What the scripts of a package.json come down to.
import { logIgnored } from "../../host/debug.ts";

export interface Package {
  name?: unknown;
  scripts?: Record<string, unknown>;
  packageManager?: unknown;
  workspaces?: unknown;
  dependencies?: object;
  devDependencies?: object;
  peerDependencies?: object;
  optionalDependencies?: object;
}

export function readPackage(text: string): Package {
  try {
    return JSON.parse(text) ?? {};
  } catch (error) {
    // The toolchain step will say what is wrong with it.
    logIgnored("package.json is not JSON", error);
    return {};
  }
}

const RUNNER = /\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna)\b|--run\b/;

/** Whether a word such as `lint`, `lint:*` or `npm:lint` starts a script. */
function starts(word: string, script: string): boolean {
  const name = word.replace(/^(npm|pnpm|yarn):/, "");
  const [stem = ""] = name.split("*");
  return stem === name ? [name, `pre${name}`, `post${name}`].includes(script) : stem !== "" && script.startsWith(stem);
}

/** The text of each script that a command starts, itself or through other scripts. */
export function scriptsRunBy(command: string, { scripts }: Package): string[] {
  const all = Object.entries(scripts ?? {});
  const texts = new Set([command]);
  for (const text of texts) {
    const words = text.split(/[;&|\n]/).flatMap((call) => (RUNNER.test(call) && call.match(/[\w.:*/-]+/g)) || []);
    for (const [name, run] of all) if (words.some((word) => starts(word, name))) texts.add(String(run));
  }
  return [...texts].slice(1);
}
