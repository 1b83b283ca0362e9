import { expect, test } from "vitest";
import { namingRig } from "./naming-rig.ts";

test.each([
  [
    "`slipway change --retry 3`, `slipway resume`",
    "`slipway change --retry 3 --rig shop`, `slipway resume --rig shop`",
  ],
  ['`slipway change "Add a box"`', '`slipway change "Add a box" --rig shop`'],
  ["`slipway land 'a` -- '\\''b'`", "`slipway land 'a` -- '\\''b' --rig shop`"],
  ["`slipway finish --force -- --rig`", "`slipway finish --force --rig shop -- --rig`"],
  ["`slipway --rig blog start a` `slipway log 1 --rig blog`"],
  ["`slipway doctor` `slipway project deploy blog` `slipway land` `slipway change --help` `git log 1`"],
])("%s names its rig once", (text, named = text) => {
  expect(namingRig(text, "shop")).toBe(named);
  expect(namingRig(named, "shop")).toBe(named);
});

test("the name is quoted for a shell", () => {
  expect(namingRig("`slipway wait 1`", "a $& b")).toBe("`slipway wait 1 --rig 'a $& b'`");
});
