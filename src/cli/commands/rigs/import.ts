import { resolve } from "node:path";
import { EXIT } from "../../../host/errors.ts";
import { oneLine } from "../../../host/values/text.ts";
import { rigData } from "../../../rigs/view.ts";
import type { Command } from "../../command.ts";

export const rigImport: Command = {
  name: "rig import",
  summary: "Register the rigs of a Gas City",
  description: "Safe to repeat. Exits 1 if a rig could not be registered; the others still are.",
  arguments: { "<city>": "the folder that holds city.toml" },
  examples: ["slipway rig import ~/city"],
  async run({ host, cwd, args: [city = ""] }) {
    const { importCity } = await import("../../../rigs/registration/gas-city-import.ts");
    const { registered, failed, unbound, orphans } = await importCity(host, resolve(cwd, city));
    const rigs = registered.map(({ rig, created }) => ({ ...rigData(rig), created }));
    const lines = [
      ...rigs.map(({ name, path, created }) => `${name}: ${created ? "registered" : "already registered"} at ${path}`),
      ...failed.flatMap(({ name, error }) => [`${name}: not registered: ${error.message}`, `  ${error.hint}`]),
    ];
    const exit = failed.length > 0 ? EXIT.no : EXIT.done;
    return { data: { rigs, failed, unbound, orphans }, text: lines.map(oneLine).join("\n"), exit };
  },
};
