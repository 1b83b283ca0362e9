import type { Rig } from "../../../store/repositories/rigs.ts";

export const describeRig = (rig: Rig, created: boolean): string =>
  [
    created ? `Registered the rig ${rig.name}.` : `The rig ${rig.name} is already registered.`,
    `  rig        ${rig.path}`,
    `  canonical  ${rig.url}${rig.hosted ? " (hosted by Slipway)" : ""}`,
    `  branch     ${rig.branch}`,
  ].join("\n");
