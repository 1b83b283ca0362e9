import { resolve } from "node:path";
import { connectAgentHost } from "../../rigs/agent-hosts/connect.ts";
import { agentHostNamed } from "../../rigs/agent-hosts/known.ts";
import { workspacesFolder } from "../../workspaces/start/folder.ts";
import type { Context } from "../context.ts";

export interface ConnectInput {
  readonly host: string;
  readonly user?: boolean;
  readonly print?: boolean;
  readonly profile?: string;
  readonly config?: string;
}

export async function connect({ host, cwd, rig, rigName }: Context, input: ConnectInput) {
  const agentHost = agentHostNamed(input.host);
  const { user, print, profile } = input;
  const config = input.config === undefined ? undefined : resolve(cwd, input.config);
  // A profile names its own root, and the user's settings serve every rig.
  const isPinned = rigName !== undefined || (!user && profile === undefined && config === undefined);
  const pinned = isPinned ? await rig() : undefined;
  const workspaces = workspacesFolder(host, pinned);
  const request = { folder: user ? undefined : cwd, rig: pinned, workspaces, profile, config, print };
  return { host: agentHost.name, files: await connectAgentHost(host, agentHost, request) };
}
