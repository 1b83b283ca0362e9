// A small repository for each package manager. Each depends on `base` and `more`, and gets more from a test's registry.
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { condaFolder, findCondaProgram } from "../scripts/programs.mjs";
import type { Language } from "./registry.ts";

type Files = Record<string, string>;

export interface Sample {
  readonly language: Language;
  /** The folder of its program. */
  readonly bin: string;
  files(url: string): Files;
  /** The user's own settings: files in the home, and variables. */
  home?(url: string): Files;
  env?(url: string): Files;
  /** The member that has the dependencies and the tests. */
  readonly member: string;
  readonly lock: string;
  readonly install: string;
  add(name: string): string;
  readonly test: string;
  /** Whether a new workspace lacks its dependencies. */
  readonly needsSetUp: boolean;
}

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const fromNpm = (name: string): string => join(condaFolder(name), "bin");

export function fromConda(program: string): string {
  const found = findCondaProgram(program);
  if (!found) throw new Error(`${program} is not installed. \`npm test\` installs it.`);
  return dirname(found);
}

function node(tool: string, bin: string, lock: string, isWorkspace: boolean, more: Files = {}): Sample {
  const app = { name: "app", version: "1.0.0", license: "MIT", scripts: { test: "base" } };
  const manifest = json({ ...app, dependencies: { base: "^1.0.0", more: "^1.0.0" } });
  const root = { name: "shop", private: true, ...(tool !== "pnpm" && { workspaces: ["packages/*"] }) };
  const members = {
    "package.json": json(root),
    "packages/app/package.json": manifest,
    ...(tool === "pnpm" && { "pnpm-workspace.yaml": "packages: [packages/*]\n" }),
  };
  return {
    ...{ language: "node", bin, lock, member: isWorkspace ? "packages/app" : ".", needsSetUp: tool === "pnpm" },
    files: () => ({
      ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
      ...(isWorkspace ? members : { "package.json": manifest }),
      ...more,
    }),
    home: (url) => ({ ".npmrc": `registry=${url}/\n` }),
    install: `${tool} install`,
    add: (name) => `${tool} add ${name}`,
    test: `${tool} run test`,
  };
}

const yarn1 = (isWorkspace: boolean): Sample => ({
  ...node("yarn", fromNpm("yarn-1"), "yarn.lock", isWorkspace, { ".yarnrc": "disable-self-update-check true\n" }),
  env: (url) => ({ YARN_REGISTRY: url }),
});

const yarn4 = (isWorkspace: boolean, linker: string): Sample => ({
  ...node("yarn", fromNpm("yarn-4"), "yarn.lock", isWorkspace, {
    ".yarnrc.yml": `nodeLinker: ${linker}\nenableTelemetry: false\nunsafeHttpWhitelist: [127.0.0.1]\n`,
  }),
  env: (url) => ({ YARN_NPM_REGISTRY_SERVER: url }),
  needsSetUp: true,
});

const project = (name: string, dependencies: string[]): string =>
  `[project]\nname = "${name}"\nversion = "1.0.0"\nrequires-python = ">=3.8"\ndependencies = [\n${dependencies.map((each) => `    "${each}",\n`).join("")}]\n`;

const PYTHON = { ".gitignore": ".venv\n__pycache__\n", "test_app.py": "import base\n" };

const uv = (isWorkspace: boolean): Sample => ({
  ...{ language: "python", bin: fromConda("uv"), lock: "uv.lock", member: isWorkspace ? "app" : ".", needsSetUp: true },
  files: () => ({
    ...PYTHON,
    ...(isWorkspace && { "pyproject.toml": `${project("shop", [])}[tool.uv.workspace]\nmembers = ["app"]\n` }),
    [isWorkspace ? "app/pyproject.toml" : "pyproject.toml"]: project("app", ["base", "more"]),
  }),
  env: (url) => ({ UV_DEFAULT_INDEX: `${url}/simple` }),
  install: "uv sync --all-packages",
  add: (name) => `uv add ${name}`,
  test: "uv run --no-sync python -c 'import base'",
});

const pip = (): Sample => ({
  ...{ language: "python", bin: "/usr/bin", lock: "requirements.txt", member: ".", needsSetUp: true },
  files: () => ({ ...PYTHON, "requirements.txt": "base==1.0.0\nmore\n" }),
  env: (url) => ({ PIP_INDEX_URL: `${url}/simple`, PIP_TRUSTED_HOST: "127.0.0.1" }),
  install: "true",
  add: (name) => `.venv/bin/pip install ${name} && sort -o requirements.txt requirements.txt - <<END\n${name}\nEND`,
  test: ".venv/bin/python -c 'import base'",
});

function cargo(isWorkspace: boolean): Sample {
  const member = isWorkspace ? "app" : ".";
  const needs = ["base", "more"].map((name) => `${name} = { version = "1", registry = "shop" }\n`).join("");
  return {
    ...{ language: "cargo", bin: fromConda("cargo"), lock: "Cargo.lock", member, needsSetUp: false },
    files: () => ({
      ".gitignore": "target\n",
      ...(isWorkspace && { "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["app"]\n' }),
      [join(member, "Cargo.toml")]:
        `[package]\nname = "app"\nedition = "2021"\n\n[lib]\ndoctest = false\n\n[dependencies]\n${needs}`,
      [join(member, "src/lib.rs")]: "pub use base;\n",
    }),
    env: (url) => ({
      CARGO_REGISTRIES_SHOP_INDEX: `sparse+${url}/`,
      RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    }),
    install: "cargo fetch",
    add: (name) => `cargo add --registry shop ${name}`,
    test: "cargo check",
  };
}

/** It imports nothing of the standard library, which would have to be compiled. */
function go(isWorkspace: boolean): Sample {
  const member = isWorkspace ? "app" : ".";
  const using = (name: string): string => `package app\n\nimport _ "example.test/${name}"\n`;
  return {
    ...{ language: "go", bin: fromConda("go"), lock: join(member, "go.sum"), member, needsSetUp: false },
    files: () => ({
      ...(isWorkspace && { "go.work": "go 1.21\n\nuse ./app\n" }),
      [join(member, "go.mod")]: "module example.test/app\n\ngo 1.21\n",
      ...Object.fromEntries(["base", "more"].map((name) => [join(member, `${name}.go`), using(name)])),
    }),
    env: (url) => ({ GOPROXY: url, GOSUMDB: "off" }),
    install: `cd ${member} && go mod tidy`,
    add: (name) => `echo '${using(name)}' > ${name}.go && go mod tidy`,
    test: "go build ./...",
  };
}

export const SAMPLES: Readonly<Record<string, (isWorkspace: boolean) => Sample>> = {
  npm: (isWorkspace) => node("npm", dirname(process.execPath), "package-lock.json", isWorkspace),
  "pnpm 10": (isWorkspace) => node("pnpm", fromNpm("pnpm-10"), "pnpm-lock.yaml", isWorkspace),
  "pnpm 12": (isWorkspace) => node("pnpm", fromNpm("pnpm-12"), "pnpm-lock.yaml", isWorkspace),
  "Yarn 1": yarn1,
  "Yarn 4": (isWorkspace) => yarn4(isWorkspace, isWorkspace ? "pnp" : "node-modules"),
  Bun: (isWorkspace) => node("bun", fromConda("bun"), "bun.lock", isWorkspace),
  uv,
  pip,
  Cargo: cargo,
  Go: go,
};
