// What several calls reported, added up. Slipway knows no prices, so a call that reports no cost adds none.
import type { Call, Cost, Tokens } from "../../store/apps/calls.ts";

/** `calls` counts those that reported it. */
type Sum<Part> = Part & { readonly calls: number };

export interface Usage {
  /** All of them, also those that reported nothing. */
  readonly calls: number;
  readonly tokens: Sum<Tokens> | null;
  /** One for each currency. */
  readonly costs: readonly Sum<Cost>[];
}

export const NO_TOKENS: Tokens = { input: 0, cached: 0, output: 0 };

export const addTokens = (a: Tokens, b: Tokens): Tokens => ({
  input: a.input + b.input,
  cached: a.cached + b.cached,
  output: a.output + b.output,
});

/** Null when no call reported anything. */
export function totalOf(calls: readonly Pick<Call, "tokens" | "cost">[]): Usage | null {
  const tokens = calls.flatMap((call) => call.tokens ?? []);
  const costs = calls.flatMap((call) => call.cost ?? []);
  if (tokens.length + costs.length === 0) return null;
  return {
    calls: calls.length,
    tokens: tokens.length > 0 ? { ...tokens.reduce(addTokens), calls: tokens.length } : null,
    costs: [...new Set(costs.map(({ currency }) => currency))].map((currency) => {
      const amounts = costs.filter((cost) => cost.currency === currency).map(({ amount }) => amount);
      // Rounded, or 0.1 and 0.2 would make 0.30000000000000004.
      return { amount: Number(amounts.reduce((a, b) => a + b).toFixed(9)), currency, calls: amounts.length };
    }),
  };
}
