// Only the toolchain step has the network, and the checks find in the home what it has downloaded.
import { posix } from "node:path";
import { shellWord } from "../../../host/values/text.ts";
import { MAKEFILES } from "../../verdicts/command-files.ts";
import { cargoMembers, goMembers } from "./members.ts";
import { node } from "./node-recipe.ts";
import {
  downloadsIn,
  has,
  IN_MEMBER,
  isArchive,
  nested,
  present,
  type Recipe,
  relockWith,
  type Survey,
} from "./recipe.ts";

const AT_ROOT = [
  ".gitattributes",
  ".yarnrc.yml",
  "pnpm-workspace.yaml",
  "go.work",
  "pyproject.toml",
  "uv.lock",
  "CMakeLists.txt",
  ...MAKEFILES,
];

/** Whether a recipe needs the file's text. */
export const isManifest = (path: string): boolean =>
  AT_ROOT.includes(path) || (/(^|\/)(package\.json|Cargo\.toml)$/.test(path) && !path.includes("node_modules/"));

const testWith = (run: string): Recipe["checks"] => [{ name: "test", run, needsBuild: true }];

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
    downloads: downloadsIn(present(survey, "Cargo.toml", "Cargo.lock"), "~/.cargo/registry", "~/.cargo/git"),
    relock: relockWith("cargo update --workspace", present(survey, "Cargo.lock")),
  };
}

/** Only `tidy` gives the go.sum that a person would commit. It may also tidy go.mod, which is put back. */
const GO_SUMS = 'cp go.mod "$TMPDIR" && go mod tidy -e && cp "$TMPDIR/go.mod" . && GOWORK=off go mod download';
const MOST_MODULES = 15;

function go(survey: Survey): Recipe | undefined {
  const { each, manifests = ["go.mod"] } = goMembers(survey) ?? {};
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
  const key = each ? ["go.work", "**/go.mod"] : ["go.mod"];
  const relock = manifests.slice(0, MOST_MODULES).map((path) => ({
    paths: [posix.join(posix.dirname(path), "go.sum")],
    run: path === "go.mod" ? GO_SUMS : `cd ${shellWord(posix.dirname(path))} && ${GO_SUMS}`,
  }));
  return {
    kind: "go",
    program: "go",
    install,
    checks: checks.map((check) => ({ ...check, needsBuild: true })),
    downloads: downloadsIn(key, "~/go/pkg"),
    relock,
  };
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
    // uv builds a local package that is not editable once, and does not notice when its sources change.
    const copied = [...(lock ?? "").matchAll(/^name = "([\w.-]+)"\n(?:version = .*\n)?source = \{ directory = /gm)];
    const sync = [
      lock === undefined ? "uv sync" : "uv sync --locked",
      ...(/^\[tool\.uv\.workspace\]/m.test(project) ? ["--all-packages"] : []),
      ...(extra ? [`--extra ${extra}`] : []),
      ...copied.map(([, name]) => `--reinstall-package ${name}`),
    ].join(" ");
    const install = hasTests && !lock?.includes('name = "pytest"') ? `${sync} && uv pip install pytest` : sync;
    const checks = hasTests ? testWith("uv run --no-sync python -m pytest") : [];
    const downloads = downloadsIn(key, "~/.cache/uv", "~/.local/share/uv/python");
    const relock = relockWith("uv lock", present(survey, "uv.lock"));
    return { kind: "uv", program: "uv", install, checks, cache, downloads, relock, recordsPath: true };
  }
  if (!hasTests) return undefined;
  const isPackage = has(survey, "setup.py") || /^\[(project|build-system)\]/m.test(project);
  const wanted = [
    "pytest",
    ...present(survey, ...REQUIREMENTS).map((file) => `-r ${file}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : "-e ."] : []),
  ];
  const install = `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install --quiet --cache-dir "$HOME/.cache/pip" ${wanted.join(" ")}`;
  // Unlike `uv sync`, pip removes nothing. So the key holds every file that may list a package.
  const lists = survey.paths.filter((path) => /(requirements|constraints).*\.(txt|in)$/.test(path));
  const archives = [...new Set(survey.paths.filter(isArchive).map((path) => `**/*${posix.extname(path)}`))];
  const manifests = nested(survey, "pyproject.toml", "setup.py", "setup.cfg");
  const wider = [...new Set([...key, ...manifests, ...archives, ...lists])];
  const strict = cache && { ...cache, key: wider.slice(0, 100), partial: false };
  const checks = testWith(".venv/bin/python -m pytest");
  const downloads = strict && { ...downloadsIn(strict.key, "~/.cache/pip"), partial: archives.length === 0 };
  return { kind: "pytest", program: "python3", install, checks, cache: strict, downloads, recordsPath: true };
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
