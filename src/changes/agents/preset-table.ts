// How each well-known agent runs without a terminal, and where it keeps its login. `npm run test:agents` tries them.

import type { Variables } from "../../rigs/network-settings.ts";
import type { PresetName } from "../../settings/changes.ts";
import { readClaude } from "./events/claude.ts";
import { readCodex } from "./events/codex.ts";
import { readGemini } from "./events/gemini.ts";
import { readOpenCode } from "./events/opencode.ts";
import type { EventReader } from "./events/reader.ts";

export interface LoginFile {
  /** Its usual place, below the user's home. */
  readonly path: string;
  /** A variable that moves it, and the part of `path` that the variable stands for. */
  readonly movedBy: readonly [variable: string, folder: string];
  /** For a JSON file that also holds other things: the keys to take. */
  readonly keys?: readonly string[];
  /** Whether the agent writes new tokens to it. */
  readonly renews?: boolean;
}

export interface Preset {
  readonly title: string;
  readonly npmPackage: string;
  /** Arguments for a task. The executor confines the agent, so its own questions and its own sandbox are off. */
  readonly work: readonly string[];
  /** For the JSON events that it prints, at a task and at a question. */
  readonly events: EventReader;
  /** Arguments and variables for a question: no shell. */
  readonly answer: readonly string[];
  readonly answerEnv?: Variables;
  readonly env: Variables;
  /** The variables that hold its login, or choose its endpoint and model. */
  readonly variables: readonly string[];
  readonly files: readonly LoginFile[];
}

const CLAUDE = ["--print", "--no-session-persistence", "--output-format", "stream-json", "--verbose"];
const CODEX = ["exec", "--ephemeral", "--skip-git-repo-check", "--color", "never", "--json"];
const GEMINI = ["--skip-trust", "--output-format", "stream-json"];
const OPENCODE = ["run", "--title", "Slipway", "--format", "json"];

export const PRESET_TABLE: Readonly<Record<PresetName, Preset>> = {
  claude: {
    title: "Claude Code",
    npmPackage: "@anthropic-ai/claude-code",
    work: [...CLAUDE, "--dangerously-skip-permissions"],
    events: readClaude,
    answer: [...CLAUDE, "--strict-mcp-config", "--tools", ""],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    variables: [
      ...["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
      ...["ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"],
    ],
    files: [
      {
        path: ".claude/.credentials.json",
        movedBy: ["CLAUDE_CONFIG_DIR", ".claude"],
        keys: ["claudeAiOauth"],
        renews: true,
      },
      { path: ".claude/settings.json", movedBy: ["CLAUDE_CONFIG_DIR", ".claude"], keys: ["model", "env"] },
      { path: ".claude.json", movedBy: ["CLAUDE_CONFIG_DIR", "."], keys: ["oauthAccount", "primaryApiKey"] },
    ],
  },
  codex: {
    title: "Codex",
    npmPackage: "@openai/codex",
    work: [...CODEX, "--dangerously-bypass-approvals-and-sandbox", "-"],
    events: readCodex,
    answer: [...CODEX, "--sandbox", "read-only", "--disable", "shell_tool", "-"],
    env: {},
    variables: ["CODEX_API_KEY", "OPENAI_API_KEY"],
    files: [
      { path: ".codex/auth.json", movedBy: ["CODEX_HOME", ".codex"], renews: true },
      { path: ".codex/config.toml", movedBy: ["CODEX_HOME", ".codex"] },
    ],
  },
  gemini: {
    title: "Gemini CLI",
    npmPackage: "@google/gemini-cli",
    work: [...GEMINI, "--approval-mode", "yolo"],
    events: readGemini,
    answer: [...GEMINI, "--approval-mode", "default"],
    // Otherwise each run starts with two warnings about the terminal.
    env: { TERM: "xterm-256color", COLORTERM: "truecolor" },
    variables: [
      ...["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_CLOUD_PROJECT"],
      ...["GOOGLE_CLOUD_LOCATION", "GOOGLE_GEMINI_BASE_URL", "GEMINI_MODEL"],
    ],
    files: [
      { path: ".gemini/oauth_creds.json", movedBy: ["GEMINI_CLI_HOME", "."], renews: true },
      { path: ".gemini/.env", movedBy: ["GEMINI_CLI_HOME", "."] },
      { path: ".gemini/settings.json", movedBy: ["GEMINI_CLI_HOME", "."], keys: ["security", "model", "privacy"] },
    ],
  },
  opencode: {
    title: "OpenCode",
    npmPackage: "opencode-ai",
    work: [...OPENCODE, "--auto"],
    events: readOpenCode,
    answer: OPENCODE,
    answerEnv: { OPENCODE_PERMISSION: '{"*": "deny"}' },
    env: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
    variables: ["OPENCODE_API_KEY", "OPENCODE_CONFIG_CONTENT"],
    files: [
      { path: ".local/share/opencode/auth.json", movedBy: ["XDG_DATA_HOME", ".local/share"], renews: true },
      { path: ".config/opencode/opencode.json", movedBy: ["XDG_CONFIG_HOME", ".config"] },
      { path: ".config/opencode/opencode.jsonc", movedBy: ["XDG_CONFIG_HOME", ".config"] },
      { path: ".local/state/opencode/model.json", movedBy: ["XDG_STATE_HOME", ".local/state"] },
    ],
  },
};
