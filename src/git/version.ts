// Whether the git on a `PATH` is new enough, and how to get one that is.
import { EXIT, type ExitCode, SlipwayError } from "../host/errors.ts";
import { readText } from "../host/files/files.ts";
import type { Environment } from "../host/host.ts";
import { findProgram, runProgram } from "../host/processes/subprocess.ts";
import { isAtLeast } from "../host/values/text.ts";

/** `patch-id --verbatim` came in 2.39, and `merge-tree --write-tree` in 2.38. */
const OLDEST = "2.39";

/** By a name in `/etc/os-release`. A system is also like those after it, so the first match counts. */
const UPGRADES: Readonly<Record<string, string>> = {
  ubuntu: "Run `sudo add-apt-repository ppa:git-core/ppa && sudo apt-get update && sudo apt-get install git`.",
  debian: "Upgrade to Debian 12 or later, or install conda-forge's git and put it first on PATH.",
  fedora: "Run `sudo dnf upgrade git`.",
  suse: "Run `sudo zypper update git`.",
  arch: "Run `sudo pacman -Syu git`.",
  alpine: "Upgrade to Alpine 3.18 or later.",
};

export function upgradeFix(program: string, platform: string, osRelease = ""): string {
  if (!/^(\/usr)?\/bin\/git$/.test(program))
    return "Upgrade it with whatever installed it, or put a newer git before it on PATH.";
  if (platform === "darwin") return "Run `brew install git`, and open a new shell.";
  const names = (osRelease.match(/(?<=^ID(_LIKE)?=).*/gm) ?? []).join(" ").split(/\W+/);
  const [, fix] = Object.entries(UPGRADES).find(([name]) => names.includes(name)) ?? [];
  return fix ?? "Upgrade the package git, or install conda-forge's and put it first on PATH.";
}

/** The version, such as "2.39.5". It costs a process, so `start` and `land` ask only once git has failed. */
export async function requireGit(env: Environment, exit: ExitCode = EXIT.refused): Promise<string> {
  const path = env.PATH ?? "/usr/bin:/bin";
  const { stdout, stderr } = await runProgram("git", ["version"], { env: { ...env, PATH: path } });
  const version = /\d+(\.\d+)+/.exec(stdout)?.[0];
  const program = findProgram("git", path) ?? "git";
  if (!version) {
    const message = `${program} does not tell its version: ${(stderr || stdout).trim()}`;
    throw new SlipwayError(EXIT.noVerdict, "git_failed", message, "Mend or reinstall git.");
  }
  if (isAtLeast(version, OLDEST)) return version;
  const fix = upgradeFix(program, process.platform, readText("/etc/os-release"));
  // The runner keeps the `PATH` that it started with, so the user's shell may well have a newer git already.
  const hint = exit === EXIT.refused ? fix : `${fix} Then run \`slipway stop\`, so that the runner finds it too.`;
  const message = `${program} is git ${version}, and Slipway needs ${OLDEST} or later.`;
  throw new SlipwayError(exit, "git_too_old", message, hint);
}
