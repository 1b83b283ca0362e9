import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { openRunLog } from "./run-log.ts";

test("however the output is cut into chunks, the log has its head at once and its tail at the end", () => {
  const path = join(createWorld().root, "run.log");
  const property = fc.property(fc.array(fc.string({ maxLength: 40, size: "max" })), (chunks) => {
    const log = openRunLog(path, { head: 8, tail: 16 });
    for (const chunk of chunks) log.write(Buffer.from(chunk));
    const whole = chunks.join("");
    expect(readFileSync(path, "utf8")).toBe(whole.slice(0, 8));
    log.close();
    const cut = `${whole.slice(0, 8)}\n[slipway: ${whole.length - 24} bytes of output left out]\n${whole.slice(-16)}`;
    expect(readFileSync(path, "utf8")).toBe(whole.length <= 24 ? whole : cut);
  });
  fc.assert(property, { seed: 2 });
});

test("a full disk is reported when the log closes", () => {
  const log = openRunLog("/dev/full");
  log.write(Buffer.from("output"));
  expect(() => log.close()).toThrow("ENOSPC");
});
