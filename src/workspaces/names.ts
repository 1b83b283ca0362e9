import { refusal } from "../host/errors.ts";
import { digest, firstFree, hintWord } from "../host/values/text.ts";

const LONGEST_ITEM = 200;
const LONGEST_SLUG = 48;

export function checkItem(item: string): void {
  const hint = `Name the work item with any text of 1 to ${LONGEST_ITEM} characters, such as \`fix-login\`.`;
  if (item === "") throw refusal("bad_item", "The item's name is empty.", hint);
  if (item.includes("\0")) throw refusal("bad_item", "The item's name holds a NUL character.", hint);
  if (item.length > 2 * LONGEST_ITEM || [...item].length > LONGEST_ITEM)
    throw refusal("bad_item", `The item's name is longer than ${LONGEST_ITEM} characters.`, hint);
}

/** The runs of ASCII letters and digits in a text, in lower case and without accents. */
export const wordsOf = (text: string): string[] =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? [];

/** A name that is safe as a folder and in a ref. A plain item is its own slug; any other ends in a hash. */
export function slugOf(item: string): string {
  if (item.length <= LONGEST_SLUG && /^[a-z\d]+([-_.][a-z\d]+)*$/i.test(item) && !/\.lock$/i.test(item)) return item;
  return `${(wordsOf(item).join("-") || "item")
    .slice(0, LONGEST_SLUG - 7)
    .replace(/-$/, "")}-${digest(item).slice(0, 6)}`;
}

export const BRANCH_PATTERNS = ["slipway", "slipway-*", "slipway-*/**"];

/** Refs are files, so `a` clashes with `a/b`, and on some disks with `A`. */
export function freeBranch(slug: string, branches: readonly string[]): string {
  const taken = branches.map((branch) => `${branch.toLowerCase()}/`);
  const name = taken.includes("slipway/") ? `slipway-${slug}` : `slipway/${slug}`;
  return firstFree(name, (choice) => taken.some((branch) => branch.startsWith(`${choice.toLowerCase()}/`)));
}

/** A command for a hint. An item that looks like an option goes after `--`. */
export function commandFor(verb: string, item: string, ...flags: string[]): string {
  const words = item.startsWith("-") ? [...flags, "--", item] : [item, ...flags];
  return `\`slipway ${verb} ${words.map(hintWord).join(" ")}\``;
}
