import { expect, test } from "vitest";
import { duration, withoutFolder } from "./format.ts";

test("the browser check's folder is left out, even when cut short, but not what another check says", () => {
  const folder = "Screenshots: /home/zoë/my state/projects/prj_1/evidence/0a1b/screenshots";
  expect(withoutFolder(`FAIL /\n${folder}\nexit 1`)).toBe("FAIL /\nexit 1");
  expect(withoutFolder(`FAIL /\n${folder.slice(0, 30)}…`)).toBe("FAIL /\n");
  expect(withoutFolder(`${folder.replace("s:", " of the last page that worked:")}/2-about.png`)).toBe("");
  expect(withoutFolder("Screenshots: /tmp/cypress")).toBe("Screenshots: /tmp/cypress");
});

test("a duration rounds into the next unit", () => {
  expect([-5, 1240, 9990, 59_900, 3_720_000].map(duration)).toEqual(["0.0s", "1.2s", "10s", "1m 0s", "1h 2m"]);
});
