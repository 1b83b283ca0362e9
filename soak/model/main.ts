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

let [nextSeed, actionsLeft] = [options.seed, options.actions];

async function shard(): Promise<void> {
  while (actionsLeft > 0 && !stop.signal.aborted) {
    const plan = { seed: nextSeed++, actions: Math.min(options.length, actionsLeft) };
    actionsLeft -= plan.actions;
    const { counts, failure } = await runEpisode({ ...plan, kills: options.kills, keep: true, signal: stop.signal });
    if (!failure) actionsLeft += plan.actions - (counts.get("actions") ?? 0);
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
