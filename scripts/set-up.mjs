// Readies a fresh clone for `npm start` or `npm test`. It runs before any dependency is installed.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  CONDA_PROGRAMS,
  condaFolder,
  findCondaProgram,
  findOnPath,
  INSTALLERS,
  NPM_PROGRAMS,
  OLD_BUBBLEWRAP,
  OTHER_VERSIONS,
  PROGRAMS,
} from "./programs.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const goal = process.argv[2];

function giveUp(message) {
  console.error(message);
  process.exit(1);
}

/** Shows a command's output only when it fails. */
function run(program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status === 0) return;
  giveUp(`${error?.message ?? stdout + stderr}\nSet-up failed at: ${[program, ...args].join(" ")}`);
}

function installPrograms() {
  const needed = PROGRAMS.filter(
    ({ goals, platform = process.platform }) => goals.includes(goal) && platform === process.platform,
  );
  const missing = needed.filter(({ program }) => !findOnPath(program));
  if (missing.length === 0) return;
  const names = missing.map((row) => row.package ?? row.program).join(" ");
  // Homebrew refuses to run as root.
  if (process.platform === "darwin" && findOnPath("brew")) return run("brew", "install", ...names.split(" "));
  const command = Object.entries(INSTALLERS).find(([manager]) => findOnPath(manager))?.[1](names);
  if (!command) giveUp(`Install these with your package manager, then run \`npm ${goal}\` again: ${names}`);
  const isRoot = process.getuid() === 0;
  if (!isRoot && spawnSync("sudo", ["-n", "true"]).status !== 0) {
    giveUp(`Installing ${names} needs root. Run this, then \`npm ${goal}\` again:\n\n  sudo sh -c '${command}'\n`);
  }
  console.error(`Installing ${names}${isRoot ? "" : " with sudo"}…`);
  run(...(isRoot ? [] : ["sudo", "-n"]), "sh", "-c", command);
}

function installFromConda(folder, name, need) {
  const args = ["create", "-y", "-p", condaFolder(folder), "--override-channels", "-c", "conda-forge", name];
  if (!findOnPath("micromamba")) {
    const command = `micromamba ${args.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ")}`;
    giveUp(`The tests need ${need}. Or install micromamba, run this, then \`npm test\` again:\n\n  ${command}\n`);
  }
  console.error(`Installing ${folder} from conda-forge…`);
  run("micromamba", ...args);
}

function installCondaPrograms() {
  for (const { program, package: name } of CONDA_PROGRAMS) {
    if (!findCondaProgram(program)) installFromConda(program, name, `${program} on PATH`);
  }
  for (const [folder, { program, package: name }] of Object.entries(OTHER_VERSIONS)) {
    const file = join(condaFolder(folder), "bin", program);
    if (!existsSync(file)) installFromConda(folder, name, `${name} at ${file}`);
  }
}

/** Unpacked beside the system's own, not installed over it. */
function unpackOldBubblewrap() {
  const folder = condaFolder(OLD_BUBBLEWRAP);
  const file = join(folder, "bin/bwrap");
  if (existsSync(file)) return;
  const offered = () =>
    spawnSync("apt-cache", ["madison", "bubblewrap"], { encoding: "utf8" }).stdout?.match(
      /\b(?<=\| +)0\.(\d|10)\.\S+/,
    )?.[0];
  // A fresh image has no lists of packages.
  if (!offered() && process.getuid() === 0) spawnSync("apt-get", ["update", "-qq"]);
  const version = offered();
  if (!version) return console.error(`warning: one test will fail until ${file} is a bubblewrap older than 0.11.`);
  console.error(`Unpacking bubblewrap ${version}…`);
  mkdirSync(folder, { recursive: true });
  const script = 'cd "$1" && rm -f *.deb && apt-get download -qq "$2" && dpkg-deb -x *.deb . && ln -sfn usr/bin bin';
  run("sh", "-c", script, "sh", folder, `bubblewrap=${version}`);
}

function installNpmPrograms() {
  for (const [name, spec] of Object.entries(NPM_PROGRAMS)) {
    if (existsSync(join(condaFolder(name), "bin"))) continue;
    console.error(`Installing ${spec}…`);
    // pnpm's own script puts its native program in place.
    run(
      "npm",
      "install",
      "--global",
      "--prefix",
      condaFolder(name),
      "--allow-scripts=pnpm",
      "--no-audit",
      "--no-fund",
      spec,
    );
  }
}

/** npm writes its record of node_modules last, so an install that was cut off does not match. */
function matchesLockFile() {
  const record = join(root, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const packagesOf = (file) => JSON.parse(readFileSync(file, "utf8")).packages;
  const installed = packagesOf(record);
  return Object.entries(packagesOf(join(root, "package-lock.json"))).every(([path, { version, optional }]) => {
    if (path === "" || (optional && !installed[path])) return true;
    return installed[path]?.version === version && existsSync(join(root, path));
  });
}

function installDependencies() {
  if (matchesLockFile()) return;
  // `npm ci` would empty the folder behind the link, which other checkouts share.
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) {
    console.error("warning: node_modules is a link and does not match package-lock.json. It was left alone.");
    return;
  }
  console.error("Installing dependencies…");
  run("npm", "ci", "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund");
}

if (process.platform !== "linux" && (goal === "test" || process.platform !== "darwin")) {
  giveUp(
    `${goal === "test" ? "The tests need Linux" : "Slipway needs Linux or macOS"}. Run this in a Linux virtual machine.`,
  );
}
installPrograms();
if (goal === "test") {
  installCondaPrograms();
  unpackOldBubblewrap();
  installNpmPrograms();
}
installDependencies();
run(process.execPath, "scripts/build.mjs");
