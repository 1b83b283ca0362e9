import type { ProgramResult } from "../../host/processes/subprocess.ts";
import { SECOND } from "../../host/values/duration.ts";
import type { Git, Overrides } from "../git.ts";

/** The password that git's own helpers hold for an http(s) address. Never prompts. */
export async function storedPassword(git: Git, url: string): Promise<string | undefined> {
  const { status, stdout } = await git.attempt(["credential", "fill"], {
    input: `url=${url}\n\n`,
    env: { GIT_ASKPASS: "", SSH_ASKPASS: "", GCM_INTERACTIVE: "never" },
    config: { "core.askPass": "", "credential.interactive": "false" },
    timeoutMs: 10 * SECOND,
  });
  return status === 0 ? /^password=(.+)$/m.exec(stdout)?.[1] : undefined;
}

/**
 * For addresses below `root`: git's own credentials, else the token in a variable. The user's helpers are asked
 * through this one, so that git never tells them to store the token.
 */
export function tokenFallback(root: string, user: string, variable: string): Overrides {
  const own = "GIT_CONFIG_COUNT=0 GIT_ASKPASS= GCM_INTERACTIVE=never git credential fill 2>/dev/null";
  const token = `printf 'username=${user}\\npassword=%s\\n' "$${variable}" | tr -d ' \\r'`;
  return {
    [`credential.${root}/.helper`]: "",
    [`credential.${root}.helper`]: `!f() { test "$1" = get || return 0; ${own} || ${token}; }; f`,
  };
}

/** Answers for one server only, from a variable. The user's own helpers are off, so none of them stores it. */
export const tokenOnly = (server: string, variable: string): Overrides => ({
  "credential.helper": "",
  [`credential.${new URL(server).origin}.helper`]: `!f() { printf 'username=worker\\npassword=%s\\n' "$${variable}" | tr -d ' \\r'; }; f`,
});

export const wasDenied = ({ stderr }: ProgramResult): boolean =>
  /Authentication failed|could not read (Username|Password)/.test(stderr);
