import { defineConfig } from "vitest/config";
import { SlowestFirst } from "./test/order.ts";

export const common = {
  testTimeout: 240_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 100 }, requireAssertions: true },
};

const named = (ending: string) => `{src,test}/**/*.${ending}`;
const PURE = [named("pure.test.ts"), "src/gate/queue/*.test.ts", "test/{docs,cli-reference}.test.ts"];
/** Slipway's own gate leaves out `in-process-sandbox`, since a sandbox cannot always start inside another. */
const IN_PROCESS = [named("{in-process,in-process-sandbox}.test.ts")];
/** In-process too, but too long for `test:quick`. */
const SCENARIOS = [named("scenario.test.ts")];

const tier = (name: string, options: object) => ({ test: { ...common, name, provide: { tier: name }, ...options } });

// A test file's name says its tier. One that names none is end-to-end.
export default defineConfig({
  test: {
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    projects: [
      // No world, no build, and no program to find.
      tier("pure", { include: PURE, isolate: false, env: { PATH: "" } }),
      // A world runs commands in the test's own process. Files share it, so the source loads once.
      tier("in-process", { include: IN_PROCESS, isolate: false, globalSetup: ["test/build.ts"] }),
      tier("scenario", { include: SCENARIOS, isolate: false, globalSetup: ["test/build.ts"] }),
      // A world spawns the built command.
      tier("end-to-end", {
        include: [named("test.ts")],
        exclude: [...PURE, ...IN_PROCESS, ...SCENARIOS],
        globalSetup: ["test/build.ts", "test/gitea-server.ts"],
      }),
    ],
  },
});
