// The checks for the scripts of a package.json, and for those of its workspace's members.
import { posix } from "node:path";
import { shellWord } from "../../../host/values/text.ts";
import { type Package, readPackage, scriptsRunBy } from "../package-scripts.ts";
import { nodeMembers } from "./members.ts";
import { has, IN_MEMBER, type RecipeCheck, type Survey } from "./recipe.ts";

export type Manager = "npm" | "pnpm" | "yarn" | "bun";

interface Member extends Package {
  readonly folder: string;
}

const SCRIPTS = ["lint", "typecheck", "type-check", "build", "test"];
/** What `npm init` writes. */
const PLACEHOLDER = "no test specified";

const BUN_TEST = /[._](test|spec)\.[jt]sx?$/;

const textOf = ({ scripts }: Package, script: string): string => String(scripts?.[script] ?? "");
const hasScript = (manifest: Package, script: string): boolean =>
  textOf(manifest, script) !== "" && !textOf(manifest, script).includes(PLACEHOLDER);

const WRITES =
  /(^|\s)--(write|fix|apply|apply-unsafe|update-?[sS]napshots?)(?![\w-]|=false)|\b(prettier\b[^;&|]* -w|(jest|vitest)\b[^;&|]* (-u|--update)|dprint fmt)(?![\w-])/;

/** The script itself, unless it rewrites files and has a sibling that only checks them. */
function checkingScript(manifest: Package, name: string): string {
  const writes = (script: string): boolean => WRITES.test(scriptsRunBy(`npm run ${script}`, manifest).join("\n"));
  if (!writes(name)) return name;
  const siblings = ["check", "ci", "verify", "nofix", "no-fix"].flatMap((word) =>
    [":", "-"].flatMap((joint) => [name + joint + word, word + joint + name]),
  );
  return siblings.find((script) => manifest.scripts?.[script] && !writes(script)) ?? name;
}

const EVERY_MEMBER = /^(npm .*(--workspaces|-?-ws)|pnpm (.* )?(-r|--recursive)|yarn workspaces|lerna run)( |$)/;
/** Words that choose no member, and pass nothing on to its script. */
const NEUTRAL =
  /^(npm|pnpm|yarn|lerna|run|run-script|workspaces|foreach|-?-ws|-[rsAptvi]+|--(workspaces|recursive|if-present|silent|parallel|stream|no-bail|sequential|aggregate-output|all|topological|topological-dev|verbose|interlaced))$/;
const SOME_MEMBERS =
  /\b(turbo|nx|lerna|wireit|workspaces?)\b|\b(npm|pnpm|bun)\b[^;&|]* (-[rwF]|-?-ws|--recursive|--filter)\b/;

/** Whether a root script does nothing but run the script of its name in every member. */
function onlyFansOut(root: Package, script: string): boolean {
  const text = textOf(root, script).trim();
  const rest = text.split(/\s+/).filter((word) => !NEUTRAL.test(word));
  const hasHooks = hasScript(root, `pre${script}`) || hasScript(root, `post${script}`);
  return EVERY_MEMBER.test(text) && rest.join(" ") === script && !hasHooks;
}

/** The members that others depend on, each after those that it depends on. */
function dependedOn(members: readonly Member[]): Member[] {
  const byName = new Map(members.map((member) => [member.name, member]));
  const [seen, order] = [new Set<Member>(), [] as Member[]];
  function visit({ dependencies, devDependencies, peerDependencies, optionalDependencies }: Member): void {
    for (const name of Object.keys({
      ...dependencies,
      ...devDependencies,
      ...peerDependencies,
      ...optionalDependencies,
    })) {
      const member = byName.get(name);
      if (!member || seen.has(member)) continue;
      seen.add(member);
      visit(member);
      order.push(member);
    }
  }
  members.forEach(visit);
  return order;
}

/** That test of the install reads the lock file and every manifest, and may install again, with no network. */
const PNPM = "pnpm --config.verify-deps-before-run=false";

/** Passes where the member lacks the script. */
function memberCommand(survey: Survey, manager: Manager, script: string): string {
  return {
    // With a prefix npm does not read the other members' manifests, but neither the root's .npmrc.
    npm: `npm ${has(survey, ".npmrc") ? "" : "--prefix . "}run --if-present ${script}`,
    pnpm: `${PNPM} run --if-present ${script}`,
    bun: `bun run --if-present ${script}`,
    yarn: `if [ "$(node -p "!require('./package.json').scripts?.['${script}']")" != true ]; then yarn run ${script}; fi`,
  }[manager];
}

function buildInOrder(manager: Manager, isBerry: boolean, first: readonly Member[]): string {
  if (manager === "pnpm") return `${PNPM} -r run --if-present build`;
  if (manager === "bun") return "bun run --filter '*' build";
  if (isBerry) return "yarn workspaces foreach --all --topological-dev run build";
  // npm keeps to the order that it is given. Yarn 1 would fail at a member without the script.
  const chosen = first.map(({ folder }) => `-w ${shellWord(folder)}`).join(" ");
  return `npm run build ${chosen} && npm run build --workspaces --if-present`;
}

export function nodeChecks(survey: Survey, root: Package, manager: Manager, isBerry: boolean): RecipeCheck[] {
  const { each, manifests = [] } = nodeMembers(survey, manager === "pnpm") ?? {};
  const members = manifests.map((path) => ({
    ...readPackage(survey.texts[path] ?? "{}"),
    folder: posix.dirname(path),
  }));
  const shared = dependedOn(members);
  const builtFirst = shared.filter((member) => hasScript(member, "build"));

  function checksFor(name: string): RecipeCheck[] {
    const script = checkingScript(root, name);
    const atRoot = hasScript(root, script)
      ? [{ name, run: `${manager === "pnpm" ? PNPM : manager} run ${script}` }]
      : [];
    const owners = members.filter((member) => hasScript(member, name));
    // Bun's own test runner needs no script.
    const hasBunTests = manager === "bun" && name === "test" && survey.paths.some((path) => BUN_TEST.test(path));
    if (owners.length === 0) return atRoot.length === 0 && hasBunTests ? [{ name, run: "bun test" }] : atRoot;
    // The members of one `each` cannot wait for each other.
    if (name === "build" && builtFirst.length > 0)
      return atRoot.length > 0 ? atRoot : [{ name, run: buildInOrder(manager, isBerry, builtFirst) }];
    const kept = onlyFansOut(root, script) ? [] : atRoot;
    const reachesMembers = scriptsRunBy(`npm run ${script}`, root).some((text) => SOME_MEMBERS.test(text));
    if (kept.length > 0 && (name === "build" || reachesMembers)) return kept;
    const [agreed = name, ...others] = new Set(owners.map((member) => checkingScript(member, name)));
    const own = onlyFansOut(root, script) && script !== name ? script : others.length > 0 ? name : agreed;
    // Yarn 1 would read the root's README and licence.
    const command = memberCommand(survey, manager === "yarn" && !isBerry ? "npm" : manager, own);
    const hasPlaceholder = members.some((member) => textOf(member, own).includes(PLACEHOLDER));
    const run = `${IN_MEMBER} && ${hasPlaceholder ? `{ grep -q "${PLACEHOLDER}" package.json || ${command}; }` : command}`;
    return [...kept.map((check) => ({ ...check, name: `root-${name}` })), { name, run, each }];
  }

  // Types and lint rules may look into what another member has built.
  return SCRIPTS.flatMap((name) =>
    checksFor(name).map((check) => ({
      ...check,
      needsBuild: name === "test" || (name !== "build" && shared.length > 0),
    })),
  );
}
