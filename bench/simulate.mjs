// npm run simulate -- [--write]
import { register } from "node:module";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { count } from "./measure.mjs";
import { PROJECT } from "./product.mjs";
import { markdownTable, writeSection } from "./report.mjs";

const SLOTS = [10, 100, 1000];
const FAILURE_RATES = [0.01, 0.05, 0.2];
const BATCH_SIZES = [2, 4, 8, 16, 32, 64, 128, 256];
const HEADING = ["Slots", "Bad", "Slipway", "Serial", "Speculative chain", "Batch and bisect", "Oracle"];

/** With one lane, the queue on 1,000 slots takes days to reach its full waits, so only its rate is measured. */
const SHORT = { verdicts: 600, warmUp: 300 };
const MONOREPOS = [
  { slots: 2, packages: 8, wideRate: 0.1, verdicts: 3000 },
  { slots: 4, packages: 40, wideRate: 0.02, verdicts: 3000 },
  { slots: 8, packages: 40, wideRate: 0.1, verdicts: 3000 },
  { slots: 1000, packages: 200, wideRate: 0.02, verdicts: 20_000, oneLane: SHORT },
  { slots: 1000, packages: 200, wideRate: 0.1, verdicts: 12_000, oneLane: SHORT },
];
const LANES_HEADING = [
  "Slots",
  "Packages",
  "Touch all",
  "Lanes",
  "One lane",
  "Oracle",
  "Lanes / oracle",
  "Landings that touch all",
];

const figure = (value) => (value < 10 ? value.toFixed(1) : count(value));

function cell({ landingsAnHour, p95Minutes }) {
  const hours = p95Minutes / 60;
  const wait = hours < 2 ? `${p95Minutes} min` : hours < 48 ? `${figure(hours)} h` : `${figure(hours / 24)} days`;
  return `${figure(landingsAnHour)}; ${wait}`;
}

function row({ POLICIES, simulateLoad }, slots, failureRate) {
  console.error(`${slots} slots, ${failureRate * 100}% bad`);
  const run = (policy) => simulateLoad({ policy, slots, failureRate, verdicts: 20_000, seed: 1 });
  const [ours, serial, chain, oracle] = ["slipway", "serial", "chain", "oracle"].map((name) => run(POLICIES[name]));
  const [bisect] = BATCH_SIZES.map((size) => run(POLICIES.bisect(size))).sort(
    (a, b) => b.landingsAnHour - a.landingsAnHour,
  );
  const busy = `${count(ours.busySlots)} / ${count(chain.busySlots)}`;
  return [count(slots), `${failureRate * 100}%`, ...[ours, serial, chain, bisect, oracle].map(cell), busy];
}

function lanesRow({ POLICIES, simulateLoad }, { oneLane, ...load }) {
  const [slots, wide] = [count(load.slots), `${load.wideRate * 100}%`];
  console.error(`${slots} slots, ${load.packages} packages, ${wide} touch all`);
  const run = (policy, more) => simulateLoad({ ...load, policy, failureRate: 0.05, seed: 1, ...more });
  const [lanes, one, oracle] = [run(POLICIES.slipway), run(POLICIES.oneLane, oneLane), run(POLICIES.oracle)];
  const share = `${Math.floor((100 * lanes.landingsAnHour) / oracle.landingsAnHour)}%`;
  return [
    slots,
    `${load.packages}`,
    wide,
    cell(lanes),
    oneLane ? figure(one.landingsAnHour) : cell(one),
    cell(oracle),
    share,
    `${Math.round((100 * lanes.wideAnHour) / lanes.landingsAnHour)}%`,
  ];
}

async function main() {
  const { values } = parseArgs({ options: { write: { type: "boolean" } } });
  register("./scenarios/load-typescript.mjs", import.meta.url);
  const model = await import("../test/simulated-load.ts");
  function show(title, marker, heading, rows) {
    const table = markdownTable(heading, rows);
    console.log(`${title}: landings an hour; p95 wait.\n\n${table}\n`);
    if (values.write) writeSection(join(PROJECT, "docs"), marker, table);
  }
  show(
    "Simulated, a check for each package, 5% bad",
    "lanes",
    LANES_HEADING,
    MONOREPOS.map((load) => lanesRow(model, load)),
  );
  const rows = SLOTS.flatMap((slots) => FAILURE_RATES.map((failureRate) => row(model, slots, failureRate)));
  show("Simulated, one check", "simulated", [...HEADING, "Busy slots, Slipway / chain"], rows);
}

await main().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
});
