import { parseArgs } from "node:util";

/** Reads `--name N` for each of the defaults, or ends the process with the usage. */
export function readOptions<Name extends string>(defaults: Record<Name, number>, mayBeZero: readonly NoInfer<Name>[]) {
  const names = Object.keys(defaults) as Name[];
  try {
    const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
    const read = (name: Name): number => {
      const [text, least] = [String(values[name] ?? defaults[name]), mayBeZero.includes(name) ? 0 : 1];
      if (!/^\d+$/.test(text) || Number(text) < least) throw new Error(`--${name} takes a whole number from ${least}.`);
      return Number(text);
    };
    return Object.fromEntries(names.map((name) => [name, read(name)])) as Record<Name, number>;
  } catch (error) {
    const flags = names.map((name) => `[--${name} N]`).join(" ");
    console.error(`${(error as Error).message}\nUsage: npm run soak:model -- ${flags}`);
    process.exit(2);
  }
}
