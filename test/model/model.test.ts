import { expect, test } from "vitest";
import { runEpisode } from "../../soak/model/episode.ts";
import { type Bug, buildWith } from "./planted.ts";

// These have every style, with and without a cache. Seeds 2, 3 and 6 have a graph of traced checks.
test.concurrent.for([1, 2, 3, 4, 5, 6])(
  "main is what the model expects, with seed %i",
  async (seed, { expect, signal }) => {
    const { failure, counts } = await runEpisode({ seed, actions: 50, kills: 0, signal });
    if (failure) throw new Error(failure);
    expect(counts.get("landings")).toBeGreaterThan(0);
  },
);

/** The seeds begin with one that is quick to catch it. The others are for when the actions change. */
async function catchBug(bug: Bug, first: number) {
  const project = await buildWith(bug);
  for (let seed = first; seed < first + 12; seed++) {
    const plan = { seed, actions: 60, kills: 0, project };
    const episode = await runEpisode(plan);
    if (episode.failure) return { plan, ...episode };
  }
  throw new Error(`The model did not catch the bug in ${bug.file}.`);
}

test("it catches a gate that lands a head which its author has rewritten, and the seed replays", async () => {
  const { plan, failure, journal } = await catchBug(
    { file: "src/gate/submissions/enqueue.ts", sound: "replaced.push(rival);", broken: ";" },
    1,
  );
  expect(failure).toMatch(/wrong tree: #\d+ \(\w+\) landed, though #\d+ \(\w+\) rewrote it/);
  expect(failure).toContain(`npm run soak:model -- --seed ${plan.seed} `);
  // An answer may hold a commit's id, which holds the time.
  const withoutAnswers = (lines: readonly string[]) => lines.map((line) => line.replace(/(slipway \w+).*/, "$1"));
  expect(withoutAnswers((await runEpisode(plan)).journal)).toEqual(withoutAnswers(journal));
});

test("it catches a pass that is reused although a file behind a link has changed", async () => {
  const { failure } = await catchBug(
    {
      file: "src/checks/verdicts/linked-tree.ts",
      sound: "if (entry?.mode !== MODE.link) continue;",
      broken: "continue;",
    },
    20,
  );
  expect(failure).toMatch(/red tip: In a fresh clone of \w+, app fails/);
});

test("it catches a traced pass that is reused although a listed folder has a new name", async () => {
  const { failure } = await catchBug(
    {
      file: "src/checks/reads/tracked.ts",
      sound: 'kind === "entry" ? entry.mode',
      broken: 'kind !== "below" ? entry.mode',
    },
    106,
  );
  expect(failure).toMatch(/red tip: In a fresh clone of \w+, bad\d[\w-]+ fails/);
});
