import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { addressOf } from "./address.ts";

test("a folder's identity is the folder that git opens, as a path or as a file URL", () => {
  const { root, git } = createWorld();
  const unit = fc.constantFrom("é", " ", "#", "?", "%", "'", "@", ":", "x");
  const property = fc.property(fc.string({ unit, minLength: 3 }), (name) => {
    const folder = join(root, `${name}.git`);
    git(root, "init", "-q", "--bare", "--template=", folder);
    for (const url of [folder, `./${name}`, `file://${folder}`, pathToFileURL(folder).href]) {
      git(root, "ls-remote", url);
      expect(addressOf(url, root).identity).toBe(folder);
    }
  });
  fc.assert(property, { seed: 9, numRuns: 8 });
});
