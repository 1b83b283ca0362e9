import type { Host } from "../../host/host.ts";
import { shellWord } from "../../host/values/text.ts";
import { accessVariables } from "../../settings/access-variables.ts";
import { tokenVariables } from "../../settings/token-variables.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { type KeyPath, valueAt } from "./format.ts";
import type { AgentHost } from "./known.ts";
import type { Wanted } from "./settings-file.ts";

export interface ServerOptions {
  /** Pins the server to this rig, wherever the agent host starts it. */
  readonly rig?: Rig;
  readonly profile?: string;
  readonly config?: string;
}

const HOOKS = { WorktreeCreate: "worktree-create", WorktreeRemove: "worktree-remove" };

/** What finds the Slipway home. An agent host may pass on little of the shell's environment. */
const homeVariables = ({ env }: Host): Record<string, string | undefined> => ({
  SLIPWAY_HOME: env.SLIPWAY_HOME || undefined,
  XDG_CONFIG_HOME: (!env.SLIPWAY_HOME && env.XDG_CONFIG_HOME) || undefined,
  XDG_DATA_HOME: (!env.SLIPWAY_HOME && env.XDG_DATA_HOME) || undefined,
});

export const listAt = (value: unknown, path: KeyPath): unknown[] => {
  const list = valueAt(value, path) ?? [];
  if (Array.isArray(list)) return list;
  throw new Error(`${path.join(".")} is not a list`);
};

/** Adds to the end of a list what it lacks. */
export function additions(settings: unknown, path: KeyPath, items: readonly unknown[]): ReturnType<Wanted> {
  const list = listAt(settings, path);
  if (list.length === 0) return [[path, [...new Set(items)]]];
  return items.filter((item) => !list.includes(item)).map((item, index) => [[...path, list.length + index], item]);
}

/** By name, whether or not this shell has them, so that no value is written and no later one is missed. */
function forwarded(host: Host, { forwards }: AgentHost, settings: unknown, at: KeyPath): ReturnType<Wanted> {
  if (!forwards) return [];
  // Git looks there for its settings too.
  if ("list" in forwards)
    return additions(settings, [...at, forwards.list], [...accessVariables(host), "XDG_CONFIG_HOME"]);
  const tokens = tokenVariables(host);
  return accessVariables(host)
    .filter((name) => tokens.includes(name) || forwards.filtered.test(name))
    .filter((name) => valueAt(settings, [...at, "env", name]) === undefined)
    .map((name) => [[...at, "env", name], `\${${name}:-}`]);
}

/** Key by key, so that what the user added to the entry stays. */
export function serverEntry(host: Host, agentHost: AgentHost, options: ServerOptions): Wanted {
  const { name, table, isTyped } = agentHost;
  const flags = Object.entries({ config: options.config, profile: options.profile, agent: name }).flatMap(
    ([flag, value]) => (value === undefined ? [] : [`--${flag}`, value]),
  );
  const env = { ...homeVariables(host), SLIPWAY_CANONICAL_REPOSITORY_ROOT: options.rig?.path };
  const at = [table, "slipway"];
  return (settings) => {
    // Codex rejects an entry that has both a command and an address.
    if (["url", "httpUrl"].some((key) => valueAt(settings, [...at, key]) !== undefined))
      throw new Error(`${at.join(".")} already names a server by its address`);
    return [
      ...(isTyped ? [[[...at, "type"], "stdio"] as const] : []),
      [[...at, "command"], process.execPath],
      [
        [...at, "args"],
        [host.installation.entry, "mcp", ...flags],
      ],
      ...Object.entries(env).map(([key, value]) => [[...at, "env", key], value] as const),
      ...forwarded(host, agentHost, settings, at),
    ];
  };
}

export function hookEntries(host: Host): Wanted {
  const variables = Object.entries(homeVariables(host)).flatMap(([key, value]) =>
    value ? [`${key}=${shellWord(value)}`] : [],
  );
  const slipway = [...variables, shellWord(process.execPath), shellWord(host.installation.entry)].join(" ");
  return (settings) =>
    Object.entries(HOOKS).map(([event, verb]) => {
      const command = `${slipway} hook ${verb}`;
      const groups = listAt(settings, ["hooks", event]);
      const ours = new RegExp(`slipway(\\.cjs)?['"]? hook ${verb}$`);
      for (const [index, group] of groups.entries()) {
        const place = listAt(group, ["hooks"]).findIndex((hook) => ours.test(String(valueAt(hook, ["command"]))));
        if (place >= 0) return [["hooks", event, index, "hooks", place, "command"], command];
      }
      if (groups.length > 0) host.warn(`There is another ${event} hook, and Claude Code runs both. Keep only one.`);
      return [["hooks", event, groups.length], { hooks: [{ type: "command", command }] }];
    });
}
