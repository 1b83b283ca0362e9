import { randomFor } from "../random.mjs";

export interface Random {
  below(limit: number): number;
  chance(share: number): boolean;
  pick<T>(choices: readonly T[]): T | undefined;
}

export const seeded: (...names: (string | number)[]) => Random = randomFor;
