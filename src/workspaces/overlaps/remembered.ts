// The last answer, so that only the pairs with a new head or a new tip are merged again.
import { join } from "node:path";
import { version } from "../../../package.json";
import { logIgnored } from "../../host/debug.ts";
import { readText, writeAtomically } from "../../host/files/files.ts";
import { digest } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { conflictsAmong, type Found } from "./conflicts.ts";
import type { Pair, Side } from "./pairs.ts";

/** By the older side's key, then the other's: the paths in conflict. Any two outer keys have been compared. */
type Answers = Record<string, Record<string, readonly string[]>>;

const keyOf = ({ workspace, tip, own, below, parents }: Side): string =>
  digest([version, workspace.id, tip, own.head, own.bases, below, parents.map(({ head }) => head)]);

function read(file: string): Answers {
  try {
    return { ...JSON.parse(readText(file) ?? "{}") };
  } catch (error) {
    logIgnored("the overlaps are found afresh", error);
    return {};
  }
}

/** As `conflictsAmong`, for all the pairs of a rig. */
export async function rememberedConflicts(binding: Binding, pairs: readonly Pair[]): Promise<Found[]> {
  const file = join(binding.gitDir, "slipway-overlaps.json");
  const keys = new Map([...new Set(pairs.flat())].map((side) => [side, keyOf(side)]));
  const key = (side: Side): string => keys.get(side) ?? "";
  const known = read(file);
  const isKnown = (pair: Pair): boolean => pair.every((side) => known[key(side)]);
  const unknown = pairs.filter((pair) => !isKnown(pair));
  const found = pairs.filter(isKnown).flatMap((pair): Found[] => {
    const paths = known[key(pair[0])]?.[key(pair[1])];
    return paths ? [{ pair, paths }] : [];
  });
  if (unknown.length === 0) return found;
  const all = [...found, ...(await conflictsAmong(binding, unknown))];
  const answers: Answers = Object.fromEntries([...keys.values()].map((each) => [each, {}]));
  for (const { pair, paths } of all) Object.assign(answers[key(pair[0])] ?? {}, { [key(pair[1])]: paths });
  try {
    writeAtomically(file, JSON.stringify(answers));
  } catch (error) {
    logIgnored("the overlaps are found again next time", error);
  }
  return all;
}
