import { join, resolve } from "node:path";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import type { KeyPath } from "./format.ts";

export interface AgentHost {
  readonly name: string;
  /** The table that lists its MCP servers. */
  readonly table: string;
  /** Whether an entry states its transport. */
  readonly isTyped: boolean;
  /** How an entry names variables that the host would keep from the server: in a list, or as references in `env`. */
  readonly forwards?: { readonly list: string } | { readonly filtered: RegExp };
  /** The list of folders outside the project that its tools may edit. It lies in the file of `hooks`, if there is one. */
  readonly folders?: KeyPath;
  /** Set where a project's list of folders hides the user's: the key of the settings that make both count for nothing. */
  readonly foldersOverruledBy?: string;
  readonly inProject: (root: string) => Files;
  readonly forUser: (host: Host) => Files;
  readonly next: string;
}

interface Files {
  readonly servers: string;
  readonly hooks?: string;
}

const AGENT_HOSTS: readonly AgentHost[] = [
  {
    name: "claude",
    table: "mcpServers",
    isTyped: true,
    folders: ["permissions", "additionalDirectories"],
    inProject: (root) => ({ servers: join(root, ".mcp.json"), hooks: join(root, ".claude/settings.json") }),
    forUser: ({ env, paths }) => ({
      servers: resolve(env.CLAUDE_CONFIG_DIR || paths.userHome, ".claude.json"),
      hooks: resolve(env.CLAUDE_CONFIG_DIR || join(paths.userHome, ".claude"), "settings.json"),
    }),
    next: "Restart Claude Code. If it asks, trust the folder and approve the server.",
  },
  {
    name: "codex",
    table: "mcp_servers",
    isTyped: false,
    forwards: { list: "env_vars" },
    folders: ["sandbox_workspace_write", "writable_roots"],
    foldersOverruledBy: "default_permissions",
    inProject: (root) => ({ servers: join(root, ".codex/config.toml") }),
    forUser: ({ env, paths }) => ({
      servers: resolve(env.CODEX_HOME || join(paths.userHome, ".codex"), "config.toml"),
    }),
    next: "Restart Codex, and trust the folder: only then does it read a project's settings, and edit without asking.",
  },
  {
    name: "cursor",
    table: "mcpServers",
    isTyped: true,
    inProject: (root) => ({ servers: join(root, ".cursor/mcp.json") }),
    forUser: ({ paths }) => ({ servers: join(paths.userHome, ".cursor/mcp.json") }),
    next: "Restart Cursor, and switch the server on in its MCP settings.",
  },
  {
    name: "gemini",
    table: "mcpServers",
    isTyped: false,
    // It also drops a value that holds a password, as a proxy's address may.
    forwards: { filtered: /TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT|(HTTPS?|ALL)_PROXY/i },
    folders: ["context", "includeDirectories"],
    inProject: (root) => ({ servers: join(root, ".gemini/settings.json") }),
    forUser: ({ env, paths }) => ({ servers: resolve(env.GEMINI_CLI_HOME || paths.userHome, ".gemini/settings.json") }),
    next: "Restart Gemini CLI, and trust the folder: only then does it start the server. `/mcp` there lists it.",
  },
];

export function agentHostNamed(name: string): AgentHost {
  const found = AGENT_HOSTS.find((each) => each.name === name.toLowerCase());
  if (found) return found;
  const hint = `Name one of: ${AGENT_HOSTS.map((each) => each.name).join(", ")}.`;
  throw refusal("unknown_agent_host", `Slipway knows no agent host called "${name}".`, hint);
}
