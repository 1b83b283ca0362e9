import type { addRig } from "../../../operations/rigs/register.ts";

export type Registered = Awaited<ReturnType<typeof addRig>>;

export const describeRig = (rig: Registered): string =>
  [
    rig.created ? `Registered the rig ${rig.name}.` : `The rig ${rig.name} is already registered.`,
    `  rig        ${rig.path}`,
    `  canonical  ${rig.url}${rig.hosted ? " (hosted by Slipway)" : ""}`,
    `  branch     ${rig.branch}`,
  ].join("\n");
