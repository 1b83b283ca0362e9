import { gateStats, type Stats } from "../../gate/history/stats.ts";
import { refusal } from "../../host/errors.ts";
import { inQuotes } from "../../host/values/text.ts";
import type { Context } from "../context.ts";

export const MOST_DAYS = 365;

export interface StatsInput {
  /** The default is 7. */
  readonly days?: number | string;
}

export async function stats(context: Context, { days = 7 }: StatsInput): Promise<Stats> {
  if (!/^[1-9]\d*$/.test(String(days)) || Number(days) > MOST_DAYS) {
    const message = `The days must be a whole number from 1 to ${MOST_DAYS}, not ${inQuotes(String(days))}.`;
    throw refusal("bad_argument", message, "Leave it out for the last 7.");
  }
  return gateStats(context.host, await context.rig(), Number(days));
}
