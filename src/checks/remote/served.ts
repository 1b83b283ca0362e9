// How a worker reaches the canonicals that `serve` offers.

import { Git, gitWords } from "../../git/git.ts";
import { tokenOnly, wasDenied } from "../../git/remote/credentials.ts";
import { askForHead } from "../../git/remote/fetch.ts";
import { fault } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import type { ProgramResult } from "../../host/processes/subprocess.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import { FETCH_TOKEN } from "../../settings/token-variables.ts";

export const NOT_HOSTED = "This server hosts no canonical of that name.";
export const SERVE_HINT = `Run \`slipway serve --host ADDRESS\` on the runner's machine, and give the worker serve_url under [temporal] and ${FETCH_TOKEN} (docs/workers.md).`;
const TOKEN_HINT = `Start the worker with ${FETCH_TOKEN} set to the token in the file fetch-token of the runner's home.`;

export const servedUrl = (server: string, name: string): string =>
  `${server.replace(/\/+$/, "")}/git/${encodeURIComponent(name)}`;

export const hintFor = (result: ProgramResult): string => (wasDenied(result) ? TOKEN_HINT : SERVE_HINT);

/** Throws unless the server takes this machine's token. It asks for a name that no canonical can have. */
export async function probeServe(host: Host, server: string): Promise<void> {
  const git = new Git(host.env, { cwd: "/" }, tokenOnly(server, FETCH_TOKEN));
  const result = await askForHead(git, servedUrl(server, "-"));
  if (result.stderr.includes(NOT_HOSTED)) return;
  throw fault(UNREACHABLE, `Git cannot fetch from ${server}: ${gitWords(result)}`, hintFor(result));
}
