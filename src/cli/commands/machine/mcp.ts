import { refusal } from "../../../host/errors.ts";
import { serve } from "../../../mcp/server.ts";
import { withoutEmptyAccess } from "../../../settings/access-variables.ts";
import type { Run } from "../../command.ts";

export const run: Run<{ config?: string; profile?: string; agent?: string }> = async ({
  host,
  cwd,
  terminal,
  options: { config, profile, agent, rig },
}) => {
  if (rig !== undefined)
    throw refusal(
      "usage",
      "`--rig` cannot bind an MCP server.",
      "Start it in that rig, or name the rig's path in a profile.",
    );
  const { stdin, stdout } = terminal.streams;
  await serve(withoutEmptyAccess(host), {
    config,
    profile,
    cwd,
    agent: agent || host.env.SLIPWAY_AGENT,
    stdin,
    stdout,
  });
  return undefined;
};
