// Too long for the pure tier, where src/gate/queue/schedule.test.ts runs the first of these scenarios.
import { test } from "vitest";
import { expectSoundQueues } from "./queue-scenarios.ts";

test("only passed trees land, no innocent submission is blamed, and every queue drains, in 3,000 scenarios", () => {
  expectSoundQueues(3000);
});
