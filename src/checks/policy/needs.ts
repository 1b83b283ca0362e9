// The order among a policy's checks.
import { inQuotes } from "../../host/values/text.ts";
import { badPolicy } from "./refusals.ts";
import { type Check, POLICY_FILE, type Policy, TOOLCHAIN } from "./types.ts";

/** Any other policy runs its checks in a row, in one place. */
export const isGraph = ({ checks }: Policy): boolean =>
  checks.some(({ needs, each, trace }) => needs !== undefined || each !== undefined || trace);

const isNamed = ({ name }: Check, other: string): boolean => name.toLowerCase() === other.toLowerCase();

const directNeeds = (checks: readonly Check[], check: Check): readonly Check[] =>
  check.needs
    ? checks.filter((other) => check.needs?.some((name) => isNamed(other, name)))
    : checks.slice(0, checks.indexOf(check));

/** Each check with all that it needs, near or far. A check comes after those, among the keys and in each list. */
export function needsOf(checks: readonly Check[]): Map<Check, Check[]> {
  const all = new Map<Check, Check[]>();
  function visit(check: Check, path: readonly Check[]): Check[] {
    if (path.includes(check)) throw cycle([...path.slice(path.indexOf(check)), check]);
    const needs = all.get(check) ?? [
      ...new Set(directNeeds(checks, check).flatMap((need) => [...visit(need, [...path, check]), need])),
    ];
    all.set(check, needs);
    return needs;
  }
  for (const check of checks) visit(check, []);
  return all;
}

function cycle(checks: readonly Check[]): Error {
  const implied = checks.find(({ needs }) => !needs);
  const note = implied ? ` ${inQuotes(implied.name)} has no \`needs\`, so it needs all the checks above it.` : "";
  const names = checks.map(({ name }) => inQuotes(name)).join(" needs ");
  return badPolicy(`${POLICY_FILE} has checks that need each other: ${names}.${note} Take one need out.`);
}

/** Throws a refusal for a cycle, an unknown name, or a name that an `each` could give too. */
export function requireSoundGraph(checks: readonly Check[]): void {
  for (const { name, needs = [], each } of checks) {
    const unknown = needs.find(
      (need) => need.toLowerCase() !== TOOLCHAIN && !checks.some((check) => isNamed(check, need)),
    );
    if (unknown !== undefined) {
      const known = checks.map((check) => inQuotes(check.name)).join(", ");
      throw badPolicy(
        `In ${POLICY_FILE}, ${inQuotes(name)} needs ${inQuotes(unknown)}, which is no check. The checks are ${known}.`,
      );
    }
    const twin = each && checks.find((check) => check.name.toLowerCase().startsWith(`${name.toLowerCase()}:`));
    if (twin)
      throw badPolicy(
        `In ${POLICY_FILE}, ${inQuotes(twin.name)} is named like a check that the \`each\` of ${inQuotes(name)} gives. Rename one.`,
      );
  }
  needsOf(checks);
}
