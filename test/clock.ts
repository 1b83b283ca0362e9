import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const preload = (offsetFile: string): string => `
const { readFileSync } = require("node:fs");
const Real = Date;
const realNow = Real.now;
let offset = 0;
const now = () => {
  try {
    offset = Number(readFileSync(${JSON.stringify(offsetFile)}, "utf8"));
  } catch {}
  return realNow() + offset;
};
Real.now = now;
globalThis.Date = new Proxy(Real, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
});
`;

/**
 * A wall clock for every Slipway process that the world starts from now on, so call it before the runner starts.
 * `shift` moves it at once in those that are running. Timers, the times of files and git's dates stay true.
 */
export function shiftableClock(world: { root: string; env: object }): { shift(ms: number): void } {
  const offsetFile = join(world.root, "clock-offset");
  const script = join(world.root, "clock.cjs");
  let offset = 0;
  function shift(ms: number): void {
    offset += ms;
    writeFileSync(`${offsetFile}.new`, String(offset));
    renameSync(`${offsetFile}.new`, offsetFile);
  }
  shift(0);
  writeFileSync(script, preload(offsetFile));
  Object.assign(world.env, { NODE_OPTIONS: `--require ${JSON.stringify(script)}` });
  return { shift };
}
