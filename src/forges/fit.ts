// Whether the way that the gate lands fits a branch's rules.
import { refusal, type SlipwayError } from "../host/errors.ts";
import { oneLine } from "../host/values/text.ts";
import { type BranchRules, STYLES, type Style } from "./forge.ts";
import type { Site } from "./site.ts";

/** Of those that would land, the first that the team's own merge button offers too. */
export function fittingStyle({ refusedStyles }: BranchRules, landing: Site["landing"]): Style | undefined {
  const working = STYLES.filter((style) => !refusedStyles[landing][style]);
  return working.find((style) => !refusedStyles.merge[style]) ?? working[0];
}

export interface Manner {
  readonly landing: Site["landing"];
  /** Absent without a valid policy. */
  readonly style: Style | undefined;
  readonly signs: boolean;
  /** Slipway makes the request's own commits too, as for a change. */
  readonly writesWork?: boolean;
}

export const SIGN_HINT =
  "Set `sign = true` under [landing] in config.toml, with a key that the forge knows as this account's.";

/** Why every landing would be refused. */
export function misfitsOf(rules: BranchRules, { landing, style, signs, writesWork }: Manner): SlipwayError[] {
  const misfits: SlipwayError[] = [];
  const against = style && rules.refusedStyles[landing][style];
  if (against) {
    const other = fittingStyle(rules, landing);
    const change = `, or set \`style = "${other}"\` under [landing] in slipway.toml and land that with \`--adopt-policy\``;
    const message = `The policy's style is "${style}", which the forge would refuse. ${oneLine(against)}`;
    misfits.push(refusal("style_refused", message, `Change that setting${other ? change : ""}.`));
  }
  if (rules.needsSigning && !signs && (landing === "push" || (writesWork && rules.mergesOnlySigned)))
    misfits.push(
      refusal("signing_required", `The gate does not sign its commits. ${oneLine(rules.needsSigning)}`, SIGN_HINT),
    );
  return misfits;
}
