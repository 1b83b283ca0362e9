/** By nearest rank, so it is always one of the values. `null` when there are none. */
export const percentile = (values: readonly number[], percent: number): number | null =>
  Float64Array.from(values).sort()[Math.ceil((values.length * percent) / 100) - 1] ?? null;
