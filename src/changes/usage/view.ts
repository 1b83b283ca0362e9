// Usage in a line, for the terminal and the dashboard. It imports nothing, so that a browser can load it.

interface Shown {
  readonly calls: number;
  readonly tokens: Readonly<Record<"input" | "cached" | "output" | "calls", number>> | null;
  readonly costs: readonly { readonly amount: number; readonly currency: string; readonly calls: number }[];
}

const count = (number: number): string => number.toLocaleString("en");

const money = (amount: number): string =>
  amount > 0 && amount < 0.01
    ? amount.toLocaleString("en", { maximumSignificantDigits: 2 })
    : amount.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** As in `12,400 tokens in (9,000 cached), 310 out; 0.42 USD for 2 of 3 calls`. */
export function describeUsage({ calls, tokens, costs }: Shown): string {
  const share = (part: { readonly calls: number }): string =>
    part.calls < calls ? ` for ${part.calls} of ${calls} calls` : "";
  const cached = tokens?.cached ? ` (${count(tokens.cached)} cached)` : "";
  return [
    ...(tokens ? [`${count(tokens.input)} tokens in${cached}, ${count(tokens.output)} out${share(tokens)}`] : []),
    ...costs.map((cost) => `${money(cost.amount)} ${cost.currency}${share(cost)}`),
  ].join("; ");
}
