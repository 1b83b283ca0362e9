import { expect, test } from "vitest";
import { installFix, namespaceFix } from "../checks/executors/sandbox/fix.ts";

test("the fix for a sandbox follows from the kernel's settings", () => {
  const fix = (settings) => namespaceFix("/usr/bin/bwrap", (name) => settings[name]);
  expect(fix({ "user.max_user_namespaces": "0" })).toContain("max_user_namespaces=");
  expect(fix({ "kernel.unprivileged_userns_clone": "0" })).toContain("userns_clone=1");
  expect(fix({ "kernel.apparmor_restrict_unprivileged_userns": "1" })).toContain("apparmor_parser");
  expect(fix({})).toContain("container");
  expect(installFix("darwin", "")).toContain('executor = "open"');
});
