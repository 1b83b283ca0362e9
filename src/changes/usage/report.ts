// What one call says that it has used. It is an agent's or an endpoint's word, so a number out of all reason is dropped.
import * as z from "zod/mini";
import type { Cost, Tokens } from "../../store/apps/calls.ts";

/** All that the call has used so far. A part that is left out stays as it was. */
export interface Report {
  readonly tokens?: Tokens | undefined;
  readonly cost?: Cost | undefined;
}

export type OnUsage = (report: Report) => void;

const MOST_TOKENS = 1e10;
const HIGHEST_COST = 1e6;

export const count = z.int().check(z.gte(0), z.lte(MOST_TOKENS));
/** For a count that may be left out. */
export const countOrZero = z.pipe(
  z.nullish(count),
  z.transform((given) => given ?? 0),
);
export const amount = z.number().check(z.gte(0), z.lte(HIGHEST_COST));

// Programs give 0 for what they do not know, such as the price of a model that is not in their table.
const tokens = z
  .object({ input: count, cached: count, output: count })
  .check(z.refine(({ input, cached, output }) => input + output > 0 && cached <= input));
const cost = z.object({ amount: amount.check(z.gt(0)), currency: z.string().check(z.regex(/^[a-z]{1,16}$/i)) });

export const believable = (report: Report): Report => ({
  tokens: tokens.safeParse(report.tokens).data,
  cost: cost.safeParse(report.cost).data,
});
