// Lets an agent host's own tools edit the workspaces, which lie outside the folder that it is started in.
import type { Host } from "../../host/host.ts";
import { additions, listAt } from "./entries.ts";
import { valueAt } from "./format.ts";
import type { AgentHost } from "./known.ts";
import { readSettings, type Wanted } from "./settings-file.ts";

export function folderEntries(host: Host, agentHost: AgentHost, workspaces: string, isForUser: boolean): Wanted {
  const { folders, foldersOverruledBy: overruling } = agentHost;
  if (!folders) return () => [];
  if (!overruling) return (settings) => additions(settings, folders, [workspaces]);
  const users = isForUser ? undefined : readSettings(agentHost.forUser(host).servers);
  let hasWarned = false;
  return (settings) => {
    if ([settings, users].every((each) => valueAt(each, [overruling]) === undefined)) {
      const hidden = valueAt(settings, folders) === undefined ? listAt(users, folders) : [];
      return additions(settings, folders, [...hidden, workspaces]);
    }
    if (!hasWarned) host.warn(`You have set \`${overruling}\`, so let that profile write ${workspaces} yourself.`);
    hasWarned = true;
    return [];
  };
}
