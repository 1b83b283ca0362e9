// Hints and cards are written, and stored, for the rig's own folder. Where they are shown, their commands get `--rig`.

import { SlipwayError } from "../host/errors.ts";
import { hintWord } from "../host/values/text.ts";

/** A word as `hintWord` writes it, or in double quotes. */
const WORD = /(?:\$'(?:\\.|[^'\\])*'|'[^']*'|"[^"`]*"|\\'|(?!\$'|\\')[^\s`'"])+/g;
const COMMAND = new RegExp(`\`slipway((?: ${WORD.source})+)\``, "g");

const OF_THE_RIG = /^(status|stats|watch|pause|resume|warm|list|gc|publish)$/;
/** Without a word after it, one of these is only mentioned, or is about the current folder. */
const OF_ITS_WORK = /^(change|wait|log|withdraw|approve|revert|land|check|propose|start|update|diff|finish|restore)$/;

export const namingRig = (text: string, rig: string): string =>
  text.replace(COMMAND, (command, rest: string) => {
    const words: string[] = rest.match(WORD) ?? [];
    const [verb = ""] = words;
    const end = words.includes("--") ? words.indexOf("--") : words.length;
    const needsRig = OF_THE_RIG.test(verb) || (OF_ITS_WORK.test(verb) && words.length > 1);
    if (!needsRig || words.slice(0, end).some((word) => word === "--rig" || word === "--help")) return command;
    words.splice(end, 0, "--rig", hintWord(rig));
    return `\`slipway ${words.join(" ")}\``;
  });

/** The same error, with a hint for any folder where the rig is known. */
export function errorNamingRig(error: SlipwayError, rig: string | undefined): SlipwayError {
  const hint = rig === undefined ? error.hint : namingRig(error.hint, rig);
  if (hint === error.hint) return error;
  // A copy, since callers for other rigs may have been thrown the same one.
  return Object.assign(new SlipwayError(error.exit, error.code, error.message, hint), error, {
    hint,
    stack: error.stack,
  });
}
