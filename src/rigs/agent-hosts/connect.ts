import { refusal } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { openClone } from "../clone.ts";
import { hookEntries, type ServerOptions, serverEntry } from "./entries.ts";
import { folderEntries } from "./folders.ts";
import type { AgentHost } from "./known.ts";
import { entryFor, type PlannedFile, planFile, type Wanted, writeFile } from "./settings-file.ts";

export interface ConnectRequest extends ServerOptions {
  /** A folder of the checkout to write in. Without one, the user's own settings are written. */
  readonly folder?: string;
  /** The folder of the workspaces that the agent is to edit. */
  readonly workspaces: string;
  readonly print?: boolean;
}

export interface ConnectedFile {
  readonly path: string;
  readonly changed: boolean;
  readonly entry: string;
}

function requireOutsideRigs(host: Host, { name }: AgentHost, { target, changed }: PlannedFile): void {
  const rig = changed && allRigs(host).find(({ path }) => isInside(target, path));
  if (!rig) return;
  const hint = `Run it in your own clone, or write your own settings: \`slipway --rig ${rig.name} connect ${name} --user\`. \`--print\` only shows the entry.`;
  throw refusal("in_rig", `${target} is in the rig ${rig.name}, whose files must stay as they landed.`, hint);
}

/** Adds Slipway to an agent host's settings. Every file is read and edited before any is written. */
export async function connectAgentHost(
  host: Host,
  agentHost: AgentHost,
  request: ConnectRequest,
): Promise<ConnectedFile[]> {
  const { folder, workspaces, print, rig, profile, config } = request;
  const isForUser = folder === undefined;
  const { servers, hooks } = isForUser
    ? agentHost.forUser(host)
    : agentHost.inProject((await openClone(host, folder)).root);
  const [server, folders] = [
    serverEntry(host, agentHost, request),
    folderEntries(host, agentHost, workspaces, isForUser),
  ];
  const withFolders =
    (wanted: Wanted): Wanted =>
    (settings) => [...wanted(settings), ...folders(settings)];
  const files = hooks
    ? [
        { path: servers, wanted: server },
        { path: hooks, wanted: withFolders(hookEntries(host)) },
      ]
    : [{ path: servers, wanted: withFolders(server) }];
  const plans = print ? [] : files.map(({ path, wanted }) => planFile(path, wanted));
  for (const plan of plans) requireOutsideRigs(host, agentHost, plan);
  for (const plan of plans) if (plan.changed) writeFile(plan, isForUser ? 0o600 : 0o644);
  // A host skips a folder that is missing when it starts.
  if (agentHost.folders && !print) makeFolder(workspaces);
  if (isForUser && hooks)
    host.warn("With these hooks, Claude Code can make worktrees only in repositories that have a rig.");
  if (!rig && profile === undefined && config === undefined)
    host.warn("The server binds to the rig of the folder that it is started in. To fix the rig, add `--rig NAME`.");
  return files.map(({ path, wanted }, index) => ({
    path,
    changed: plans[index]?.changed ?? false,
    entry: entryFor(path, wanted),
  }));
}
