import { mkdirSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { PROJECT } from "../world.ts";

export const KEY = "made-up-key";
export const INSTALLED = join(PROJECT, ".agent-programs/node_modules/.bin");

/** OpenCode reports a cost only for a model whose price and size it knows. */
const PRICED = { cost: { input: 3, output: 15 }, limit: { context: 200_000, output: 8000 } };

/** Each program's login, made up, and what points it at the scripted server. */
export const LOGINS = {
  claude: (url) => ({
    env: { ANTHROPIC_BASE_URL: url },
    files: {
      ".claude/.credentials.json": JSON.stringify({
        claudeAiOauth: { accessToken: KEY, refreshToken: "none", expiresAt: 4e12, scopes: ["user:inference"] },
      }),
    },
  }),
  codex: (url) => ({
    files: {
      ".codex/auth.json": JSON.stringify({ OPENAI_API_KEY: KEY }),
      ".codex/config.toml": `model = "scripted"\nmodel_provider = "scripted"\n[model_providers.scripted]\nname = "Scripted"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\n`,
    },
  }),
  gemini: (url) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: "scripted" },
    files: { ".gemini/settings.json": JSON.stringify({ security: { auth: { selectedType: "gemini-api-key" } } }) },
  }),
  opencode: (url) => ({
    files: {
      ".local/share/opencode/auth.json": JSON.stringify({ anthropic: { type: "api", key: KEY } }),
      ".config/opencode/opencode.json": JSON.stringify({
        model: "anthropic/scripted",
        provider: { anthropic: { options: { baseURL: `${url}/v1` }, models: { scripted: PRICED } } },
      }),
    },
  }),
};

/** Logs the installed program in at a scripted server. Returns the variables that find it and point it there. */
export function logIn(world, name, url) {
  expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
  const bin = join(world.root, "programs");
  mkdirSync(bin);
  symlinkSync(join(INSTALLED, name), join(bin, name));
  const { env, files } = LOGINS[name](url);
  world.write(world.env.HOME, files);
  return { ...env, PATH: `${bin}:${world.env.PATH}` };
}
