// The words by which a request or a commit closes an issue, as all forges read them.

const MOST = 50;
const CLOSING =
  /(?<![\w-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:(?:[\w.-]{1,100}\/){1,20}[\w.-]{1,100})?#[1-9]\d{0,8}(?!\w)/gi;
/** A template's example closes nothing, nor does quoted code. */
const HIDDEN = /<!--.*?(?:-->|$)|```.*?(?:```|$)|`[^`\n]*`/gs;

/** Such as `Closes #12` or `fixes acme/shop#3`, each once. */
export function closingPhrases(...texts: readonly string[]): string[] {
  const found = texts.flatMap((text) => text.replace(HIDDEN, "\n").match(CLOSING) ?? []);
  return [...new Map(found.map((phrase) => [phrase.split(/\s+/)[1], phrase])).values()].slice(0, MOST);
}

/** Only this repository's. */
export const closedIssues = (...texts: readonly string[]): number[] =>
  closingPhrases(...texts).flatMap((phrase) => Number(/\s#(\d+)$/.exec(phrase)?.[1]) || []);
