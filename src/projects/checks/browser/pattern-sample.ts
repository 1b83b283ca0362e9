import { logIgnored } from "../../../host/debug.ts";

const CHARACTERS = [
  ..."1aA23456789bcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSTUVWXYZ0-_.@ !#$%&*+/:=?(),;'\"<>[\\]^`{|}~",
];
const TOKEN = /\[(?:\\.|[^\]\\])*\]|\\[pP]\{[^}]*\}|\\.|\((?:\?(?:<?[=!]|:|<\w+>))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
const LONGEST = 1000;

function characterFor(token: string): string {
  if (token.length === 1 && !".^$".includes(token)) return token;
  try {
    const pattern = new RegExp(`^${token}$`, token.includes("\\p") ? "u" : "");
    return (
      CHARACTERS.find((character) => /^[[\\.]/.test(token) && !/^\\b$/i.test(token) && pattern.test(character)) ?? ""
    );
  } catch (error) {
    logIgnored("a part of a field's pattern is no pattern by itself", error);
    return "";
  }
}

function repeats(quantifier: RegExpExecArray, wanted: number): number {
  const [, sign, least, comma, most] = quantifier;
  if (sign) return sign === "?" ? 0 : wanted;
  return Math.max(Number(least), Math.min(wanted, comma ? Number(most || wanted) : 0));
}

/**
 * Text for an input's `pattern`: the first of each choice, with open repeats taken `wanted` times.
 * Look-arounds and back-references are left out, so the result may not match.
 */
export function patternSample(pattern: string, wanted: number): string {
  const tokens: string[] = pattern.match(TOKEN) ?? [];

  function group(): string {
    const choices: string[][] = [[]];
    for (let token = tokens.shift(); token !== undefined && token !== ")"; token = tokens.shift()) {
      const parts = choices.at(-1) ?? [];
      const quantifier = QUANTIFIER.exec(token);
      if (token === "|") choices.push([]);
      else if (quantifier)
        parts.push((parts.pop() ?? "").repeat(Math.min(repeats(quantifier, wanted), LONGEST)).slice(0, LONGEST));
      else if (token.startsWith("(")) {
        const inner = group();
        parts.push(/[=!]$/.test(token) ? "" : inner);
      } else parts.push(characterFor(token));
    }
    return choices[0]?.join("") ?? "";
  }

  return group();
}
