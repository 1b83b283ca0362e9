import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

/**
 * The programs that set-up installs. `goals` says which of `npm start` and `npm test` need one.
 * `package` is its name for the system's package manager, where that differs from the program's.
 * One with a `platform` is needed only there.
 */
export const PROGRAMS = [
  { program: "git", goals: ["start", "test"] },
  { program: "bwrap", goals: ["start", "test"], package: "bubblewrap", platform: "linux" },
  { program: "strace", goals: ["start", "test"], platform: "linux" },
  { program: "unshare", goals: ["test"], package: "util-linux", platform: "linux" },
  { program: "socat", goals: ["test"] },
  { program: "rg", goals: ["test"], package: "ripgrep" },
  { program: "lsof", goals: ["test"] },
  { program: "git-lfs", goals: ["test"] },
  { program: "bash", goals: ["test"] },
  { program: "zsh", goals: ["test"] },
  { program: "fish", goals: ["test"] },
  { program: "curl", goals: ["test"] },
  { program: "openssl", goals: ["test"] },
  { program: "ssh-keygen", goals: ["test"], package: "openssh-client" },
  { program: "python3", goals: ["test"], package: "python3-venv" },
  { program: "tmux", goals: ["test"] },
  { program: "chromium", goals: ["test"] },
  { program: "firefox-esr", goals: ["test"] },
  { program: "podman", goals: ["test"] },
  { program: "runc", goals: ["test"] },
];

/** The shell command that installs packages, for each package manager. */
export const INSTALLERS = {
  // One unreachable source fails `update`, though the others may have all that is needed.
  "apt-get": (names) =>
    `apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq -y -o DPkg::Lock::Timeout=120 --no-install-recommends ${names}`,
  dnf: (names) => `dnf install -q -y ${names}`,
  pacman: (names) => `pacman -S --needed --noconfirm ${names}`,
  zypper: (names) => `zypper --non-interactive install ${names}`,
  apk: (names) => `apk add ${names}`,
};

/** Programs that only the tests need and that systems do not package, or would start. They come from conda-forge. */
export const CONDA_PROGRAMS = [
  { program: "gitea", package: "gitea=1.25" },
  { program: "temporal", package: "temporalio-cli" },
  { program: "redis-server", package: "redis-server" },
  { program: "postgres", package: "postgresql" },
  { program: "mise", package: "mise" },
  { program: "fnm", package: "fnm" },
  { program: "bun", package: "bun" },
  { program: "uv", package: "uv" },
  { program: "go", package: "go-nocgo" },
  { program: "cargo", package: "rust" },
];

/** Versions that other machines have, from conda-forge, by the folder that each is installed in. */
export const OTHER_VERSIONS = {
  "git-too-old": { program: "git", package: "git=2.34" },
  "git-2.25": { program: "git", package: "git=2.25" },
  "git-newest": { program: "git", package: "git" },
  "node-22": { program: "node", package: "nodejs=22" },
  "node-24": { program: "node", package: "nodejs=24" },
};

/** The folder for a bubblewrap from before overlays, which came in 0.11. conda-forge has none, so it is apt's. */
export const OLD_BUBBLEWRAP = "bubblewrap-old";

/** The package managers that the starters are tested with, by the folder that each is installed in. */
export const NPM_PROGRAMS = {
  "pnpm-10": "pnpm@10.34.10",
  "pnpm-12": "pnpm@12.31.0",
  "yarn-1": "yarn@1.22.22",
  "yarn-4": "@yarnpkg/cli-dist@4.19.0",
};

export const findOnPath = (program) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

/** Outside the checkout, so that all checkouts share one copy. */
export const condaFolder = (program) =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "slipway-tests", program);

export const findCondaProgram = (program) =>
  findOnPath(program) ?? [join(condaFolder(program), "bin", program)].find(existsSync);
