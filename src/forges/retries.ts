import { setTimeout as sleep } from "node:timers/promises";

export const ATTEMPTS = 4;

export const pauseAfter = (attempt: number): Promise<void> => sleep(100 * 2 ** attempt);
