import { EXIT, fault, refusal, SlipwayError } from "../host/errors.ts";
import { clip, oneLine, withoutCredentials } from "../host/values/text.ts";
import { AFTER_PAUSE, describePause, type Limit } from "./budget.ts";
import type { Site } from "./site.ts";

const TRY_LATER = "Nothing is lost. Check that the forge is up and that its `url` is right, then try again.";

/** What a forge said, safe to print and to store. */
export const forgeWords = (words: string): string => clip(oneLine(withoutCredentials(words.trim())), 400);

export const unreachable = (site: Site, problem: string): SlipwayError =>
  fault("forge_unreachable", `The forge at ${site.url} ${problem}.`, TRY_LATER);

/** A write that got a 5xx reply, or none. It may have gone through. */
export class LostReply extends SlipwayError {
  constructor(site: Site, problem: string) {
    super(EXIT.noVerdict, "forge_unreachable", `The forge at ${site.url} ${problem}.`, TRY_LATER);
  }
}

/** The call was not made, or was refused, because the forge has asked for a pause. */
export class ForgePaused extends SlipwayError {
  constructor(readonly pause: Limit) {
    super(EXIT.noVerdict, "forge_unreachable", describePause(pause), AFTER_PAUSE);
  }
}

export function tokenHint({ url, variables: [variable] = [] }: Site): string {
  const where = variable ? `Set ${variable} to` : "Name a variable with `token_env` under [[forge]], and set it to";
  return `${where} a token for ${url} that may write to the repository. After changing a token, run \`slipway stop\`: the runner keeps its old one.`;
}

/** For a reply that is not a success. `what` completes "could not …", as in "read issue 7". */
export function forgeError(site: Site, status: number, words: string, what: string): SlipwayError {
  const said = `${status} ${forgeWords(words)}`.trim().replace(/\.$/, "");
  const message = `Could not ${what} in ${site.slug} at ${site.url}: ${said}.`;
  if (status === 401 || status === 403) return refusal("forge_denied", message, tokenHint(site));
  if (status === 404 || status === 410) {
    const hint = `Check that it exists. A private repository also reads as missing without a token. ${tokenHint(site)}`;
    return refusal("forge_not_found", message, hint);
  }
  if (status === 429 || status >= 500) return fault("forge_unreachable", message, TRY_LATER);
  return refusal("forge_refused", message, "Put right what the forge names, then try again.");
}
