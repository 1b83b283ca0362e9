import { expect, test } from "vitest";
import { schedule } from "./schedule.ts";

function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

test("for any plan and any order of endings, tasks start once, when ready, and fill the limit", () => {
  for (let seed = 1; seed <= 500; seed++) {
    const random = seeded(seed);
    const parallel = 1 + random(4);
    const tasks = Array.from({ length: 1 + random(12) }, (_, key) => ({
      key: `t${key}`,
      dependsOn: Array.from({ length: key }, (_, other) => `t${other}`).filter(() => random(3) === 0),
      status: "idle",
    }));
    const having = (wanted) => tasks.filter(({ status }) => status === wanted);
    const ready = () =>
      having("idle").filter(({ dependsOn }) =>
        dependsOn.every((key) => having("landed").some((task) => task.key === key)),
      );
    let decision = schedule(tasks, parallel);
    for (; decision.kind === "go"; decision = schedule(tasks, parallel)) {
      for (const key of decision.start) ready().find((task) => task.key === key).status = "busy";
      const busy = having("busy");
      expect(busy.length).toBeLessThanOrEqual(parallel);
      if (having("failed").length > 0) expect(decision.start).toEqual([]);
      else if (busy.length < parallel) expect(ready()).toEqual([]);
      busy[random(busy.length)].status = ["failed", "held"][random(20)] ?? "landed";
    }
    expect(having("busy")).toEqual([]);
    expect(decision.kind).toBe(having("failed").length + having("held").length > 0 ? "stuck" : "done");
  }
});
