// A model's reply is untrusted text, of which Slipway reads one JSON object.
import { explain, fault, type SlipwayError } from "../../host/errors.ts";
import { clip, oneLine } from "../../host/values/text.ts";

export const REPLY_LIMIT = 1024 * 1024;
export const TOO_LONG = "gave a reply of more than 1 MiB";

/** Each start that leads nowhere may cost a pass over the whole reply. */
const MOST_FALSE_STARTS = 30;

export const modelFailed = (
  label: string,
  problem: string,
  hint = "Check [model] in the settings; see docs/models.md.",
): SlipwayError => fault("model_failed", `The model (${label}) ${oneLine(clip(problem, 1000))}`, hint);

/** Where the object that opens at `start` ends, or else the text does. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The last object that has `field`, whether bare, fenced or amid prose: drafts come before the answer. */
export function findJson(reply: string, field: string): { value: Record<string, unknown> } | { error: string } {
  const opening = /\{\s*"/g;
  const mistakes: string[] = [];
  let value: Record<string, unknown> | undefined;
  for (let start = opening.exec(reply); start && mistakes.length < MOST_FALSE_STARTS; start = opening.exec(reply)) {
    const end = endOfObject(reply, start.index);
    try {
      const parsed: Record<string, unknown> = JSON.parse(reply.slice(start.index, end));
      if (field in parsed) value = parsed;
      opening.lastIndex = end;
    } catch (error) {
      mistakes.push(oneLine(explain(error).message));
    }
  }
  if (value) return { value };
  const cause = mistakes[0] ? ` It is not valid JSON: ${mistakes[0]}` : "";
  return { error: `The answer holds no JSON object with "${field}".${cause}` };
}
