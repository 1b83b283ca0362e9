// How each package manager of a package.json installs, and what of that is cached.
import { type Package, readPackage } from "../package-scripts.ts";
import { type Manager, nodeChecks } from "./node-checks.ts";
import { downloadsIn, has, isArchive, present, type Recipe, relockWith, type Survey } from "./recipe.ts";

interface Installer {
  readonly locks: readonly string[];
  readonly frozen: string;
  /** For a repository without a lock file. */
  readonly loose: string;
  readonly relock: string;
  readonly downloads: readonly string[];
}

const QUIET = "--no-audit --no-fund";
const STORE = '--store-dir "$HOME/pnpm-store" --config.confirmModulesPurge=false';
/** It has another default on macOS. */
const YARN_CACHE = '--cache-folder "$HOME/.cache/yarn"';

const INSTALLERS: Readonly<Record<Manager | "berry", Installer>> = {
  npm: {
    locks: ["npm-shrinkwrap.json", "package-lock.json"],
    frozen: `npm ci ${QUIET}`,
    loose: `npm install --no-package-lock ${QUIET}`,
    relock: `npm install --package-lock-only --ignore-scripts ${QUIET}`,
    downloads: ["~/.npm/_cacache"],
  },
  pnpm: {
    locks: ["pnpm-lock.yaml"],
    frozen: `pnpm install --frozen-lockfile ${STORE}`,
    loose: `pnpm install ${STORE}`,
    relock: `pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts ${STORE}`,
    // The last holds the pnpm that `packageManager` names.
    downloads: ["~/pnpm-store", "~/.cache/pnpm", "~/.local/share/pnpm"],
  },
  yarn: {
    locks: ["yarn.lock"],
    frozen: `yarn install --frozen-lockfile ${YARN_CACHE}`,
    loose: `yarn install ${YARN_CACHE}`,
    relock: `yarn install --ignore-scripts ${YARN_CACHE}`,
    downloads: ["~/.cache/yarn"],
  },
  berry: {
    locks: ["yarn.lock"],
    frozen: "yarn install --immutable",
    loose: "yarn install --no-immutable",
    relock: "yarn install --mode=update-lockfile --no-immutable",
    downloads: ["~/.yarn/berry"],
  },
  bun: {
    locks: ["bun.lock", "bun.lockb"],
    frozen: "bun install --frozen-lockfile",
    loose: "bun install --no-save",
    relock: "bun install --lockfile-only --ignore-scripts",
    downloads: ["~/.bun/install/cache"],
  },
};

function managerOf(survey: Survey, { packageManager }: Package): Manager {
  const managers = ["pnpm", "yarn", "npm", "bun"] as const;
  const named = managers.find((name) => String(packageManager).startsWith(`${name}@`));
  return named ?? managers.find((name) => has(survey, ...INSTALLERS[name].locks)) ?? "npm";
}

/** Plug'n'Play loads packages from where Yarn caches them. By default that is the step's home, which no workspace has. */
const withOwnCache = ({ texts }: Survey, install: string): string =>
  /^nodeLinker:\s*["']?(node-modules|pnpm)\b/m.test(texts[".yarnrc.yml"] ?? "")
    ? install
    : `YARN_ENABLE_GLOBAL_CACHE=false ${install}`;

const DEPENDENCY_LISTS = ["dependencies", "devDependencies", "optionalDependencies", "resolutions", "overrides"];

/** What the root and the members take from the repository itself, such as `file:../lib`. */
const localPackages = ({ texts }: Survey): string[] =>
  Object.entries(texts)
    .flatMap(([path, text = ""]) => (path.endsWith("package.json") ? Object.entries(readPackage(text)) : []))
    .flatMap(([name, list]) => (DEPENDENCY_LISTS.includes(name) ? Object.values(list ?? {}) : []))
    .map(String)
    .filter((source) => /^(file:|\.\.?\/)/.test(source));

export function node(survey: Survey): Recipe | undefined {
  const text = survey.texts["package.json"];
  if (text === undefined) return undefined;
  const manifest = readPackage(text);
  const { scripts, packageManager, workspaces } = manifest;
  const script = (name: string): string => String(scripts?.[name] ?? "");
  const kind = managerOf(survey, manifest);
  const isBerry = kind === "yarn" && (has(survey, ".yarnrc.yml") || /^yarn@(?!1\.)/.test(String(packageManager)));
  const installer = INSTALLERS[isBerry ? "berry" : kind];
  const locks = present(survey, ...installer.locks);
  const isLocked = locks.length > 0;
  const install = isLocked ? installer.frozen : installer.loose;
  const isMonorepo = workspaces !== undefined || has(survey, "pnpm-workspace.yaml");
  const members = survey.paths
    .filter((path) => isMonorepo && /^([\w@.-]+\/){1,3}package\.json$/.test(path) && !path.includes("node_modules/"))
    .map((path) => path.replace(/(\/[^/]+)?\/package\.json$/, (_, leaf) => `${leaf ? "/*" : ""}/node_modules`));
  const hooks = ["preinstall", "install", "postinstall", "prepublish", "prepare"].map(script).join("");
  const readsTree = hooks !== "" || isMonorepo || has(survey, "binding.gyp") || /"(file:|link:|\.\.?\/)/.test(text);
  const startsEmpty = kind === "npm" && isLocked;
  const local = localPackages(survey);
  // These copy a local package once, and do not notice when it changes.
  const keepsOldCopies = (kind === "yarn" || kind === "bun") && local.length > 0;
  const manifests = members.length > 0 && !startsEmpty ? "**/package.json" : "package.json";
  const patches = survey.paths.some((path) => path.startsWith("patches/")) && !startsEmpty ? ["patches"] : [];
  const cache = {
    key: [manifests, ...locks, ...present(survey, ".npmrc"), ...patches],
    partial: startsEmpty,
    paths: ["node_modules", ...new Set(members)].slice(0, 50),
    // pnpm writes absolute paths into its launchers.
    workspaces: kind !== "pnpm",
  };
  const corepack =
    packageManager !== undefined && (kind === "pnpm" || kind === "yarn") ? ["~/.cache/node/corepack"] : [];
  const downloads = downloadsIn([isLocked ? "package.json" : manifests, ...locks], ...installer.downloads, ...corepack);
  return {
    kind,
    program: kind,
    install: isBerry ? withOwnCache(survey, install) : install,
    skippable: startsEmpty && !readsTree,
    checks: nodeChecks(survey, manifest, kind, isBerry),
    cache: isBerry || keepsOldCopies ? undefined : cache,
    downloads: local.some(isArchive) ? undefined : downloads,
    relock: relockWith(installer.relock, locks),
  };
}
