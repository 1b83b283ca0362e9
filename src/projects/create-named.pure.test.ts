import fc from "fast-check";
import { expect, test } from "vitest";
import { numberedSlug, slugFrom } from "../host/values/project-slug.ts";
import { nameFrom } from "./create-named.ts";

test.each([
  ["Build me a guest book where visitors leave notes", "Guest book", "guest-book"],
  ["\uFEFF A to-do list.\r\nIt has tags", "To-do list", "to-do-list"],
  ["Zoë's café menu, with prices", "Zoë's café menu", "zoes-cafe-menu"],
  ["家計簿", "家計簿", slugFrom("家計簿")],
  ["?!", "App", "app"],
])("%j names a project", (sentence, name, slug) => expect(nameFrom(sentence)).toEqual({ name, slug }));

test("any sentence gives a valid name and slug, with room for a number", () => {
  const check = (sentence) => {
    const { name, slug } = nameFrom(sentence);
    expect(name).toMatch(/^[^\p{Cc}\p{Cs}]{1,100}$/u);
    expect(slug).toMatch(/^(?=.{2,50}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    for (const number of [1, 1000])
      expect(numberedSlug(slugFrom(sentence), number)).toMatch(/^(?=.{2,63}$)[a-z0-9]+(-[a-z0-9]+)*$/);
  };
  fc.assert(fc.property(fc.string({ unit: "binary", maxLength: 300, size: "max" }), check), { seed: 7 });
});

test("names in any script get slugs of their own, however they were typed", () => {
  const names = [
    "家計簿",
    "日記",
    "がき",
    "かき",
    "Книга",
    "دفتر",
    "🚢",
    "🎉",
    "?!",
    "…",
    "A",
    "Aの本",
    "字".repeat(120),
  ];
  const slugs = names.map((name) => slugFrom(name));
  expect(new Set(slugs).size).toBe(names.length);
  for (const slug of slugs) expect(slug).toMatch(/^(app|a)-[a-z0-9]{6}$/);
  expect(names.map((name) => slugFrom(` ${name.normalize("NFD").toUpperCase()} `))).toEqual(slugs);
  expect(["Ｔｏｄｏ リスト", "家計簿 2025"].map((name) => slugFrom(name))).toEqual(["todo", "2025"]);
});
