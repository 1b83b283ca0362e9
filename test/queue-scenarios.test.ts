// Too long for the pure tier, where src/gate/queue/schedule.test.ts runs the first of these scenarios.
import { test } from "vitest";
import { expectSoundQueues, LANES, ONE_LANE } from "./queue-scenarios.ts";

test.each([
  ["one lane", ONE_LANE, 3000],
  ["lanes", LANES, 750],
])(
  "with %s, only passed trees land, no innocent submission is blamed, and every queue drains",
  (_, scenarios, count) => {
    expectSoundQueues(scenarios, count);
  },
);
