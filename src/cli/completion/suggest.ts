import { type Complete, RootCommand } from "@bomb.sh/tab";
import type { Host } from "../../host/host.ts";
import { oneLine } from "../../host/values/text.ts";
import { locate } from "../../rigs/locate.ts";
import { hasDatabase } from "../../store/database/database.ts";
import { openSubmissions } from "../../store/queue/submissions.ts";
import { restorable } from "../../store/repositories/kept.ts";
import { allRigs, type Rig, rigByName } from "../../store/repositories/rigs.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import type { CommandTree } from "../command.ts";
import { SHELLS } from "./shells.ts";

type Choice = readonly [value: string, description: string];

async function rigOfLine(host: Host, cwd: string, words: readonly string[]): Promise<Rig | undefined> {
  const split = words.flatMap((word) => (word.startsWith("--rig=") ? ["--rig", word.slice("--rig=".length)] : word));
  if (split.includes("--rig")) return rigByName(host, split[split.indexOf("--rig") + 1] ?? "");
  const rigs = (await locate(host, cwd))?.rigs;
  return rigs?.length === 1 ? rigs[0] : undefined;
}

/** What each kind of argument can be. Pressing Tab never creates a home. */
async function choicesByKind(host: Host, cwd: string, words: readonly string[]): Promise<Record<string, Choice[]>> {
  const shell = SHELLS.map((name): Choice => [name, "shell"]);
  if (!hasDatabase(host)) return { shell };
  const rig = await rigOfLine(host, cwd, words);
  return {
    shell,
    rig: allRigs(host).map(({ name, path }) => [name, path]),
    item: rig ? workspacesOf(host, rig.id).map(({ item, branch }) => [item, branch]) : [],
    kept: rig ? restorable(host, rig.id).map(({ item }) => [item, "removed"]) : [],
    id: rig ? openSubmissions(host, rig.id).map(({ id, item }) => [String(id), item]) : [],
  };
}

function kindOf(command: string, syntax: string): string {
  const name = syntax.replace(/[^\w-]/g, "");
  if (name === "name" && command.startsWith("rig ")) return "rig";
  return command === "restore" ? "kept" : name;
}

/** Prints what could stand in place of the last word. */
export async function suggest(host: Host, cwd: string, tree: CommandTree, words: readonly string[]): Promise<void> {
  const choices = await choicesByKind(host, cwd, words);
  const offer = (kind: string) => (complete: Complete) => {
    for (const [value, description] of choices[kind] ?? []) {
      if (oneLine(value) === value) complete(value, oneLine(description));
    }
  };
  const root = new RootCommand();
  root.optionLookupMode = "parent-first";
  root.option("rig", "act on this rig", offer("rig")).option("json", "answer in JSON").option("help", "show the usage");
  for (const [name, summary] of Object.entries(tree.groups)) root.command(name, summary);
  for (const command of Object.values(tree.sections)
    .flat()
    .filter(({ hidden }) => !hidden)) {
    const leaf = root.command(command.name, command.summary);
    for (const syntax of Object.keys(command.arguments ?? {}))
      leaf.argument(syntax, offer(kindOf(command.name, syntax)));
    for (const [syntax, meaning] of Object.entries(command.options ?? {})) {
      const [, name = "", value] = /--([\w-]+)( .+)?/.exec(syntax) ?? [];
      leaf.option(name, meaning, value ? () => {} : undefined);
    }
  }
  root.parse([...words]);
}
