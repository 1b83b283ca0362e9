import fc from "fast-check";
import { expect, test } from "vitest";
import { identityOf } from "./identity.ts";
import { confirms, isAllowed, slugOf } from "./slug.ts";

const canonical = (url) => ({ url, identity: identityOf(url, "/") });
const nested = canonical("git@git.example.test:Acme/Team/Shop.git");

test("a slug is the remote's path, or a folder's last two segments", () => {
  expect(slugOf(nested)).toBe("Acme/Team/Shop");
  expect(slugOf(canonical("/no/such/Acme/shop.git"))).toBe("Acme/shop");
});

test("an entry allows only the whole slug, with the right host if it has one", () => {
  const host = "git.example.test";
  for (const entry of [
    " acme/team/SHOP.git",
    `${host}/acme/team/shop`,
    `${host}:3000/acme/team/shop`,
    `https://${host}/acme/team/shop`,
  ])
    expect(isAllowed(nested, [entry]), entry).toBe(true);
  for (const entry of ["shop", "team/shop", "acme/team", "acme/*", "other.example.test/acme/team/shop"])
    expect(isAllowed(nested, [entry]), entry).toBe(false);
});

test("org and repo confirm alone or together", () => {
  const yes = [
    [],
    ["", " "],
    ["ACME/team"],
    ["", "Shop.git"],
    ["", "acme/team/shop"],
    ["acme", "team/shop"],
    ["acme/team", "acme/team/shop"],
  ];
  const no = [
    ["acme"],
    ["team"],
    ["acme", "shop"],
    ["other", "acme/team/shop"],
    ["acme/team", "other"],
    ["", ".git"],
    ["/"],
    ["", "../shop"],
  ];
  for (const [org, repo] of yes) expect(confirms(nested, { org, repo }), `${org} ${repo}`).toBe(true);
  for (const [org, repo] of no) expect(confirms(nested, { org, repo }), `${org} ${repo}`).toBe(false);
});

test("a claim confirms exactly when each part that it gives is the bound one", () => {
  const word = fc.stringMatching(/^[ab]{1,2}$/);
  const given = fc.option(word, { nil: undefined });
  const property = fc.property(word, word, given, given, (owner, name, org, repo) => {
    const bound = canonical(`https://git.example.test/${owner.toUpperCase()}/${name}.git`);
    expect(confirms(bound, { org, repo })).toBe((org ?? owner) === owner && (repo ?? name) === name);
  });
  fc.assert(property, { seed: 4 });
});
