import fc from "fast-check";
import { expect, test } from "vitest";
import { addressOf, tryAddress } from "./address.ts";

const word = fc.stringMatching(/^[a-z][a-z0-9]{1,8}$/);

test("every spelling of a remote has one identity, and its address holds no secret", () => {
  const spellings = fc.property(fc.array(word, { minLength: 2, maxLength: 4 }), fc.string(), (groups, noise) => {
    const [slug, secret] = [groups.join("/"), `S3CRET_${encodeURIComponent(noise)}`];
    for (const url of [
      `https://git.example.test/${slug}`,
      `https://me:${secret}@GIT.example.test:8443/${slug.toUpperCase()}.git/`,
      `https://${secret}@git.example.test/${slug}.git`,
      `https://git.example.test/${slug}.git?token=${secret}`,
      `ssh://git:${secret}@git.example.test:2222/${slug}.git`,
      `git@git.example.test:${slug}.git`,
    ]) {
      const address = addressOf(url, "/");
      expect(address.identity).toBe(`git.example.test/${slug}`);
      expect(address.url).not.toContain("S3CRET_");
    }
  });
  fc.assert(spellings, { seed: 2 });
});

test("an ssh user stays", () => {
  expect(addressOf("ssh://git@git.example.test/a/b", "/").url).toBe("ssh://git@git.example.test/a/b");
});

test("different repositories have different identities, and a stored address keeps its own", () => {
  const remote = fc.tuple(
    word,
    fc.array(fc.constantFrom("a", "b", "a.b", "a-b", "git", "é"), { minLength: 1, maxLength: 3 }),
  );
  const form = fc.constantFrom("https://HOST/PATH", "ssh://git@HOST:22/PATH.git", "git@HOST:PATH", "HOST:/PATH/");
  const spell = ([host, groups], shape) => shape.replace("HOST", host).replace("PATH", groups.join("/"));
  const property = fc.property(remote, remote, form, form, (one, [, groups], first, second) => {
    const [a, b] = [addressOf(spell(one, first), "/"), addressOf(spell([one[0], groups], second), "/")];
    expect(a.identity === b.identity).toBe(one[1].join("/") === groups.join("/"));
    expect(addressOf(a.url, "/elsewhere")).toEqual(a);
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});

test("any text is an address or none, and never one that git would take for an option or a helper", () => {
  const unit = fc.constantFrom(
    "file://",
    "https://",
    "ext::",
    "-",
    "a",
    ":",
    "/",
    "@",
    "%",
    "%ff",
    "[",
    "#",
    " ",
    "\n",
  );
  const property = fc.property(fc.string({ unit }), (given) => {
    expect(tryAddress(given, "/nowhere")?.url ?? "").not.toMatch(/^-|^[^/]*::|\n/);
  });
  fc.assert(property, { seed: 9, numRuns: 2000 });
});
