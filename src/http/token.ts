import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { join } from "node:path";
import { refusal } from "../host/errors.ts";
import { readText, writeAtomically } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { FETCH_TOKEN } from "../settings/token-variables.ts";
import { withLock } from "../store/processes/locks.ts";

function storedToken(host: Host, file: string): Promise<string> {
  return withLock(host, "token", async () => {
    const stored = readText(file)?.trim();
    if (stored) return stored;
    const token = randomBytes(32).toString("base64url");
    writeAtomically(file, `${token}\n`, 0o600);
    return token;
  });
}

async function tokenIn(host: Host, variable: string, name: string): Promise<string> {
  const file = join(host.paths.state, name);
  const given = host.env[variable]?.trim();
  const token = given || (await storedToken(host, file));
  if (/^[!-~]{1,1024}$/.test(token)) return token;
  const message = `The token in ${given ? variable : file} cannot be sent in a header.`;
  throw refusal("bad_token", message, "Use up to 1,024 ASCII characters with no space, or remove it to get a new one.");
}

/** `token` opens the API. `fetchToken` goes to workers, and only reads hosted canonicals. */
export async function loadTokens(host: Host): Promise<{ token: string; fetchToken: string }> {
  const token = await loadToken(host);
  const fetchToken = await tokenIn(host, FETCH_TOKEN, "fetch-token");
  if (fetchToken !== token) return { token, fetchToken };
  const message = "The workers' token is the same as the API's, so every worker could use the API.";
  throw refusal("bad_token", message, `Give ${FETCH_TOKEN} a value of its own.`);
}

export const loadToken = (host: Host): Promise<string> => tokenIn(host, "SLIPWAY_TOKEN", "token");

export const signInLink = (url: string, token: string): string => `${url}/#token=${encodeURIComponent(token)}`;

/** The host for all that the server starts: no runner, git or app inherits a token. */
export function withoutToken(host: Host): Host {
  const { SLIPWAY_TOKEN: _token, [FETCH_TOKEN]: _fetchToken, ...env } = host.env;
  return { ...host, env };
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Digests have one length, so the time taken tells nothing, not even the token's length. */
export const isToken = (given: string, token: string): boolean => timingSafeEqual(digest(given), digest(token));

export const bearsToken = (authorization: string | undefined, token: string): boolean =>
  isToken(/^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1] ?? "", token);
