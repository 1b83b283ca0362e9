// A step's home starts empty and lasts for one candidate, and only the toolchain step has the network.
// So a toolchain step that fills the home can never be skipped.
import { MAKEFILES } from "../../verdicts/command-files.ts";
import { readPackage } from "../package-scripts.ts";
import { cargoMembers, goMembers } from "./members.ts";
import { type Manager, nodeChecks } from "./node-checks.ts";
import { has, IN_MEMBER, present, type Recipe, type Survey } from "./recipe.ts";

const AT_ROOT = ["pnpm-workspace.yaml", "go.work", "pyproject.toml", "uv.lock", "CMakeLists.txt", ...MAKEFILES];

/** Whether a recipe needs the file's text. */
export const isManifest = (path: string): boolean =>
  AT_ROOT.includes(path) || (/(^|\/)(package\.json|Cargo\.toml)$/.test(path) && !path.includes("node_modules/"));

const testWith = (run: string): Recipe["checks"] => [{ name: "test", run, needsBuild: true }];

/** The files below the root that have one of some names, as few globs. */
const nested = ({ paths }: Survey, ...names: string[]): string[] =>
  names.filter((name) => paths.some((path) => path.endsWith(`/${name}`))).map((name) => `**/${name}`);

function packageManagerOf(survey: Survey, declared: string): Manager {
  const named = (["npm", "pnpm", "yarn"] as const).find((name) => declared.startsWith(`${name}@`));
  return named ?? (has(survey, "pnpm-lock.yaml") ? "pnpm" : has(survey, "yarn.lock") ? "yarn" : "npm");
}

function node(survey: Survey): Recipe | undefined {
  const text = survey.texts["package.json"];
  if (text === undefined) return undefined;
  const manifest = readPackage(text);
  const { scripts, packageManager, workspaces } = manifest;
  const script = (name: string): string => String(scripts?.[name] ?? "");
  const kind = packageManagerOf(survey, String(packageManager));
  const lockNames = {
    npm: ["npm-shrinkwrap.json", "package-lock.json"],
    pnpm: ["pnpm-lock.yaml"],
    yarn: ["yarn.lock"],
  };
  const locks = present(survey, ...lockNames[kind]);
  const isLocked = locks.length > 0;
  const isBerry = kind === "yarn" && (has(survey, ".yarnrc.yml") || /^yarn@(?!1\.)/.test(String(packageManager)));
  const frozen = isLocked ? (isBerry ? " --immutable" : " --frozen-lockfile") : "";
  const install = {
    npm: `npm ${isLocked ? "ci" : "install --no-package-lock"} --no-audit --no-fund`,
    pnpm: `pnpm install${frozen} --store-dir "$HOME/pnpm-store" --config.confirmModulesPurge=false`,
    yarn: `yarn install${frozen}`,
  }[kind];
  const isMonorepo = workspaces !== undefined || has(survey, "pnpm-workspace.yaml");
  const members = survey.paths
    .filter((path) => isMonorepo && /^([\w@.-]+\/){1,3}package\.json$/.test(path) && !path.includes("node_modules/"))
    .map((path) => path.replace(/(\/[^/]+)?\/package\.json$/, (_, leaf) => `${leaf ? "/*" : ""}/node_modules`));
  const hooks = ["preinstall", "install", "postinstall", "prepublish", "prepare"].map(script).join("");
  const readsTree = hooks !== "" || isMonorepo || has(survey, "binding.gyp") || /"(file:|link:|\.\.?\/)/.test(text);
  const startsEmpty = kind === "npm" && isLocked;
  // yarn copies a local package once, and does not notice when it changes.
  const keepsOldCopies = kind === "yarn" && /"(file:|\.\.?\/)/.test(text);
  const manifests = members.length > 0 && !startsEmpty ? "**/package.json" : "package.json";
  const patches = survey.paths.some((path) => path.startsWith("patches/")) && !startsEmpty ? ["patches"] : [];
  const cache = {
    key: [manifests, ...locks, ...present(survey, ".npmrc"), ...patches],
    partial: startsEmpty,
    paths: ["node_modules", ...new Set(members)].slice(0, 50),
    // pnpm writes absolute paths into its launchers.
    workspaces: kind !== "pnpm",
  };
  return {
    kind,
    program: kind,
    install,
    skippable: startsEmpty && !readsTree,
    checks: nodeChecks(survey, manifest, kind, isBerry),
    cache: isBerry || keepsOldCopies ? undefined : cache,
  };
}

/** Not the programs in `target/debug` itself: cargo links them anew, and leaves one there whose source is gone. */
export const CARGO_CACHE = ["target/debug/.fingerprint", "target/debug/build", "target/debug/deps"];

function cargo(survey: Survey): Recipe | undefined {
  if (!has(survey, "Cargo.toml")) return undefined;
  const locked = has(survey, "Cargo.lock") ? " --locked" : "";
  // What a build script once wrote stays in its output folder.
  const scripts = survey.paths.some((path) => /(^|\/)build\.rs$/.test(path)) ? ["**/build.rs"] : [];
  const key = [...present(survey, "Cargo.toml", "Cargo.lock"), ...scripts];
  const { each } = cargoMembers(survey) ?? {};
  const test = `cargo test --manifest-path "$SLIPWAY_EACH" --offline${locked}`;
  // A member may compile only with the features that the others turn on.
  const run = each ? `${test} --no-run || all=--workspace; ${test} $all` : `cargo test --workspace --offline${locked}`;
  return {
    kind: "cargo",
    program: "cargo",
    install: `cargo fetch${locked}`,
    checks: [{ name: "test", run, each, needsBuild: true }],
    cache: { key, paths: CARGO_CACHE, workspaces: false, partial: scripts.length === 0 },
  };
}

function go(survey: Survey): Recipe | undefined {
  const { each } = goMembers(survey) ?? {};
  if (!each && !has(survey, "go.mod")) return undefined;
  const install = has(survey, "vendor/modules.txt") ? "go version" : "go mod download";
  // One check for both, so that each member is compiled once. They would fail on a module with no package.
  const checks = each
    ? [
        {
          name: "test",
          run: `${IN_MEMBER} && all=$(go list ./...) && if [ "$all" ]; then go vet ./... && go test ./...; fi`,
          each,
        },
      ]
    : ["vet", "test"].map((name) => ({ name, run: `go ${name} ./...` }));
  return { kind: "go", program: "go", install, checks: checks.map((check) => ({ ...check, needsBuild: true })) };
}

const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];
const PYTHON_PROJECT = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py"];

function python(survey: Survey, isLastResort = false): Recipe | undefined {
  const key = present(survey, ...PYTHON_PROJECT, ...REQUIREMENTS, "uv.lock");
  const hasTests = survey.paths.some((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  if (key.length === 0 && !(isLastResort && hasTests)) return undefined;
  const project = survey.texts["pyproject.toml"] ?? "";
  const extras = /^\[project\.optional-dependencies\]([\s\S]*?)(?=^\[|$(?![\s\S]))/m.exec(project)?.[1] ?? "";
  const extra = ["test", "tests", "testing", "dev"].find((name) => new RegExp(`^${name}\\s*=`, "m").test(extras));
  // A virtualenv holds absolute paths, so no workspace gets a copy.
  const cache = key.length > 0 ? { key, paths: [".venv"], workspaces: false } : undefined;
  const lock = survey.texts["uv.lock"];
  if (lock !== undefined || /^\[tool\.uv[\].]/m.test(project)) {
    const sync = `uv sync${lock === undefined ? "" : " --locked"}${extra ? ` --extra ${extra}` : ""}`;
    const install = hasTests && !lock?.includes('name = "pytest"') ? `${sync} && uv pip install pytest` : sync;
    const checks = hasTests ? testWith("uv run --no-sync python -m pytest") : [];
    return { kind: "uv", program: "uv", install, checks, cache, recordsPath: true };
  }
  if (!hasTests) return undefined;
  const isPackage = has(survey, "setup.py") || /^\[(project|build-system)\]/m.test(project);
  const wanted = [
    "pytest",
    ...present(survey, ...REQUIREMENTS).map((file) => `-r ${file}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : "-e ."] : []),
  ];
  const install = `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install --quiet ${wanted.join(" ")}`;
  // Unlike `uv sync`, pip removes nothing. So the key holds every file that may list a package.
  const lists = survey.paths.filter((path) => /(requirements|constraints).*\.(txt|in)$/.test(path));
  const wider = [...new Set([...key, ...nested(survey, "pyproject.toml", "setup.py", "setup.cfg"), ...lists])];
  const strict = cache && { ...cache, key: wider.slice(0, 100), partial: false };
  const checks = testWith(".venv/bin/python -m pytest");
  return { kind: "pytest", program: "python3", install, checks, cache: strict, recordsPath: true };
}

/** LeakSanitizer traces the program itself, and a process can have only one tracer. */
const LOOKS_FOR_LEAKS = /-fsanitize=\S*(address|leak)/;

function cmake(survey: Survey): Recipe | undefined {
  const lists = survey.texts["CMakeLists.txt"];
  if (lists === undefined) return undefined;
  const hasTests = /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\s*\))/im.test(lists);
  if (!hasTests && has(survey, ...MAKEFILES)) return undefined;
  const build = "cmake -S . -B build && cmake --build build";
  const checks = [
    { name: "build", run: build },
    ...(hasTests ? testWith("cd build && ctest --output-on-failure") : []),
  ];
  return { kind: "cmake", program: "cmake", checks, failsUnderTracer: LOOKS_FOR_LEAKS.test(lists), recordsPath: true };
}

function make({ texts }: Survey): Recipe | undefined {
  const makefile = MAKEFILES.map((name) => texts[name]).find((text) => text !== undefined);
  if (makefile === undefined) return undefined;
  const targets = [...makefile.matchAll(/^([\w][\w .-]*):(?!:?=)/gm)].flatMap(([, names = ""]) => names.split(" "));
  const target = ["test", "check"].find((name) => targets.includes(name));
  const checks = [target ? { name: target, run: `make ${target}` } : { name: "build", run: "make" }];
  return { kind: "make", program: "make", checks, failsUnderTracer: LOOKS_FOR_LEAKS.test(makefile) };
}

/** One recipe for each language at the root. CMake or a Makefile usually wraps those, so it counts only when they check nothing. */
export function recipesFor(survey: Survey): Recipe[] {
  const recipes = [node, cargo, go, python].flatMap((recipe) => recipe(survey) ?? []);
  if (recipes.some(({ checks }) => checks.length > 0)) return recipes;
  const last = cmake(survey) ?? make(survey) ?? python(survey, true);
  return last && !recipes.some(({ kind }) => kind === last.kind) ? [...recipes, last] : recipes;
}
