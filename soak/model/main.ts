// The long run: episodes with seeds in a row, several at once.
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { runEpisode } from "./episode.ts";
import { readOptions } from "./options.ts";

const DEFAULTS = {
  seed: randomInt(1_000_000),
  actions: 10_000,
  length: 125,
  kills: 8,
  shards: availableParallelism() + 1,
  failures: 1,
};
const options = readOptions(DEFAULTS, ["seed", "kills"]);

const say = (text: string): void => console.log(`${String(Math.round(process.uptime())).padStart(5)} s  ${text}`);
const totals = new Map<string, number>();
const failed: number[] = [];
const stop = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort());

const plans = Array.from({ length: Math.ceil(options.actions / options.length) }, (_, index) => ({
  seed: options.seed + index,
  actions: Math.min(options.length, options.actions - index * options.length),
})).values();

async function shard(): Promise<void> {
  for (const plan of plans) {
    if (stop.signal.aborted) return;
    const { counts, failure } = await runEpisode({ ...plan, kills: options.kills, keep: true, signal: stop.signal });
    for (const [what, times] of counts) totals.set(what, (totals.get(what) ?? 0) + times);
    if (failure) console.log(failure);
    if (failure && failed.push(plan.seed) >= options.failures) stop.abort();
    say(`Seed ${plan.seed} ${failure ? "failed" : "done"}: ${totals.get("actions") ?? 0} actions so far`);
  }
}

say(`Seeds from ${options.seed}, ${options.actions} actions, ${options.shards} at once`);
await Promise.all(Array.from({ length: options.shards }, shard));
for (const what of [...totals.keys()].sort()) console.log(`${String(totals.get(what)).padStart(7)}  ${what}`);
if (failed.length > 0) say(`FAILED: seed ${failed.join(", ")}`);
else say(stop.signal.aborted ? "Stopped early" : "Passed with no violation");
process.exit(stop.signal.aborted || failed.length > 0 ? 1 : 0);
