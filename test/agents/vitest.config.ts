import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...common,
    maxWorkers: 3,
    include: ["test/agents/*.real.ts"],
    globalSetup: ["test/build.ts"],
    reporters: ["verbose"],
  },
});
