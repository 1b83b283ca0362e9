import { expect, test } from "vitest";
import { touchesUi } from "./touches-ui.ts";

test("only tests, scripts and prose are spared the browser", () => {
  const spared = ["README.md", "LICENSE", "docs/use.md", "scripts/contract.ts", "test/data.json", "src/app.test.ts"];
  const rendering = [
    "public/a.md",
    "public/a.test.js",
    "src/app.ts",
    "src/posts/a.md",
    "src/scripts/menu.ts",
    "docs/page.tsx",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "unknown",
  ];
  expect([touchesUi([], undefined), touchesUi(spared, "")]).toEqual([false, false]);
  expect(rendering.filter((path) => !touchesUi([...spared, path], ""))).toEqual([]);
});
