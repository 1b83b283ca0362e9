// A long text, such as a log or a patch, comes in pages.
import * as z from "zod";

export const PAGE_LENGTH = 16_000;

export const TEXT_OFFSET = z
  .int()
  .optional()
  .describe("The character to start at. A negative one counts from the end.");

export const TEXT_PAGE = { offset: z.number(), nextOffset: z.number().nullable(), length: z.number() };

export function textPage(whole: string, asked = 0) {
  const { length } = whole;
  // An edge moves back rather than cut a surrogate pair in two.
  const edge = (at: number): number => Math.min(at, length) - Number((whole.codePointAt(at - 1) ?? 0) > 0xffff);
  const offset = edge(asked < 0 ? Math.max(0, length + asked) : asked);
  const end = edge(offset + PAGE_LENGTH);
  return { text: whole.slice(offset, end), offset, nextOffset: end < length ? end : null, length };
}
