import fc from "fast-check";
import { expect, test } from "vitest";
import { nameFrom } from "./create-named.ts";

test.each([
  ["Build me a guest book where visitors leave notes", "Guest book", "guest-book"],
  ["\uFEFF A to-do list.\r\nIt has tags", "To-do list", "to-do-list"],
  ["Zoë's café menu, with prices", "Zoë's café menu", "zoes-cafe-menu"],
  ["家計簿", "家計簿", "app"],
  ["?!", "App", "app"],
])("%j names a project", (sentence, name, slug) => expect(nameFrom(sentence)).toEqual({ name, slug }));

test("any sentence gives a valid name and slug, with room for a number", () => {
  const check = (sentence) => {
    const { name, slug } = nameFrom(sentence);
    expect(name).toMatch(/^[^\p{Cc}\p{Cs}]{1,100}$/u);
    expect(slug).toMatch(/^(?=.{2,50}$)[a-z0-9]+(-[a-z0-9]+)*$/);
  };
  fc.assert(fc.property(fc.string({ unit: "binary", maxLength: 300, size: "max" }), check), { seed: 7 });
});
