// npm run bench -- [scenario…] [--samples N] [--small] [--write]
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createMachine } from "./machine.mjs";
import { loadProduct, PROJECT } from "./product.mjs";
import { describeRun, table, writePage } from "./report.mjs";
import { SCENARIOS } from "./scenarios/index.mjs";

const FULL = {
  files: 20_000,
  cached: 17_000,
  queued: 1000,
  history: 10_000,
  workspaces: 50,
  idleSeconds: 5,
  projects: 100,
  sleepSeconds: 3,
  packages: 40,
  checks: 1000,
};
const SMALL = {
  files: 200,
  cached: 200,
  queued: 40,
  history: 100,
  workspaces: 3,
  idleSeconds: 1,
  projects: 5,
  sleepSeconds: 0.2,
  packages: 4,
  checks: 10,
};

function readArguments() {
  const options = { samples: { type: "string" }, small: { type: "boolean" }, write: { type: "boolean" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const known = Object.keys(SCENARIOS);
  const unknown = positionals.find((name) => !known.includes(name));
  const samples = Number(values.samples ?? (values.small ? 1 : 3));
  if (unknown) throw new Error(`There is no scenario "${unknown}". Choose from: ${known.join(", ")}.`);
  if (!Number.isInteger(samples) || samples < 1) throw new Error("--samples takes a whole number, 1 or more.");
  if (values.write && (values.small || positionals.length > 0))
    throw new Error("--write takes the figures of a whole run. Leave out --small and the scenario names.");
  if (process.platform !== "linux") throw new Error("The benchmark reads /proc, so it runs on Linux only.");
  const names = positionals.length > 0 ? positionals : known;
  return { names, samples, size: values.small ? SMALL : FULL, write: values.write };
}

async function main() {
  const { names, samples, size, write } = readArguments();
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: PROJECT, stdio: "inherit" });
  const root = realpathSync(mkdtempSync(join(tmpdir(), "slipway-bench-")));
  const machines = [];
  const closeMachines = () => {
    for (const machine of machines.splice(0)) machine.close();
  };
  process.on("SIGINT", () => process.exit(130));
  process.on("exit", () => {
    closeMachines();
    execFileSync("chmod", ["-R", "u+rwX", root]);
    execFileSync("rm", ["-rf", root]);
  });
  const product = await loadProduct(root);
  function machine(options) {
    machines.push(createMachine(mkdtempSync(join(root, "machine-")), product, { files: size.files, ...options }));
    return machines.at(-1);
  }

  const about = describeRun(root, size, samples);
  const rows = [];
  for (const name of names) {
    const began = Date.now();
    try {
      const measured = await SCENARIOS[name]({ machine, product, samples, size });
      rows.push(...measured);
      const results = measured.map(({ ours, result }) => [ours, result].filter(Boolean).join(", ")).join("; ");
      console.error(`${name} (${Math.round((Date.now() - began) / 1000)} s): ${results}`);
    } catch (error) {
      console.error(`${name}: FAILED: ${error.message}`);
      process.exitCode = 2;
    }
    closeMachines();
  }
  console.log(`${about}\n\n${table(rows)}`);
  if (write && process.exitCode) throw new Error("A scenario failed, so nothing was written.");
  if (write) writePage(join(PROJECT, "docs"), about, rows);
  if (size === FULL && rows.some(({ met }) => met === false)) process.exitCode ??= 1;
}

await main().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
});
