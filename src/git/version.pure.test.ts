import { expect, test } from "vitest";
import { upgradeFix } from "./version.ts";

test.each([
  ['NAME="Ubuntu"\nVERSION_ID="22.04"\nID=ubuntu\nID_LIKE=debian\n', "ppa:git-core/ppa"],
  ['ID=linuxmint\nID_LIKE="ubuntu debian"\n', "ppa:git-core/ppa"],
  ["ID=debian\n", "Debian 12"],
  ['ID="rocky"\nID_LIKE="rhel centos fedora"\n', "dnf upgrade"],
  ['ID="opensuse-leap"\nID_LIKE="suse opensuse"\n', "zypper"],
  ["ID=other\nVARIANT_ID=arch\n", "Upgrade the package git"],
])("the way to a newer git follows from %j", (release, way) => {
  expect(upgradeFix("/usr/bin/git", "linux", release)).toContain(way);
});

test("a git that is not the system's is not upgraded with the system's packages", () => {
  expect(upgradeFix("/opt/tools/bin/git", "linux", "ID=ubuntu\n")).toContain("whatever installed it");
  expect(upgradeFix("/usr/bin/git", "darwin")).toContain("brew install git");
});
