// The slug that a project's name suggests. The dashboard shows it while the name is typed, so it needs no Node module.

export const LONGEST_SLUG = 63;

/** Six letters and digits that stand for a text. Two texts may share them, so a slug is still checked for being free. */
const markOf = (text: string): string =>
  [...text]
    .reduce((sum, character) => (sum * 65_599 + (character.codePointAt(0) ?? 0)) % (36 ** 6 - 5), 0)
    .toString(36)
    .padStart(6, "0");

/** A valid slug for any name: its Latin letters and digits, or with fewer than two of them, a mark of the whole name. */
export function slugFrom(name: string, longest = LONGEST_SLUG): string {
  const plain = name.trim().normalize("NFKD").toLowerCase();
  const words = plain.replace(/[\p{M}'’]/gu, "").match(/[a-z0-9]+/g) ?? [];
  const slug = words.join("-").slice(0, longest).replace(/-$/, "");
  return slug.length >= 2 ? slug : `${slug || "app"}-${markOf(plain)}`;
}

export const numberedSlug = (slug: string, number: number): string =>
  number === 1 ? slug : `${slug.slice(0, LONGEST_SLUG - `-${number}`.length).replace(/-$/, "")}-${number}`;
