import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...common,
    include: ["test/stored-homes/*.make.ts"],
    globalSetup: ["test/build.ts"],
    reporters: ["verbose"],
  },
});
