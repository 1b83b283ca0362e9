// The figures in docs/forges.md. limits.test.ts counts the same with the real watcher and runner, for fewer requests.
import { expect, test } from "vitest";
import { FORGES, POLLS_AN_HOUR, TOKEN } from "../../../test/waiting-requests.ts";
import { createWorld } from "../../../test/world.ts";
import { connect } from "../../forges/connection.ts";
import { glanceAt } from "../../forges/glance.ts";
import { openForge } from "../../forges/open.ts";
import { takeTurns } from "./turns.ts";

const POLLS = 20;

test.each(["github", "gitlab"] as const)("on %s, 50 waiting requests cost under 1,000 calls an hour", async (kind) => {
  const { url, slug, repository, limits, open } = await FORGES[kind](createWorld());
  const head = repository.push({ work: "" }, "work-0");
  for (let index = 0; index < 49; index++) open(`work-${index}`, head);
  const passCi = open("last");
  const connection = connect({ kind, url, slug, landing: "push", pollMs: 15_000 }, TOKEN);
  const [forge, turns] = [await openForge(connection), takeTurns()];
  async function poll() {
    const requests = await forge.listRequests({ state: "open", label: "land" });
    const glances = await glanceAt(
      connection,
      requests.map(({ number }) => number),
    );
    expect(glances.size).toBe(50);
    const waiting = { names: ["ci"], since: 1, isPressing: false };
    const due = turns(requests.map(({ number: id, head }) => ({ id, head, glance: glances.get(id), ...waiting })));
    for (const number of due) await forge.readiness(await forge.readRequest(number));
    return due;
  }
  const counted = () => limits.log.filter(({ isCounted }) => isCounted).length;

  // The first poll spends the reads that were saved up.
  await poll();
  const before = counted();
  for (let count = 0; count < POLLS; count++) await poll();
  const hourly = ((counted() - before) * POLLS_AN_HOUR) / POLLS;
  expect(hourly).toBe({ github: 360, gitlab: 720 }[kind]);
  passCi();
  expect(await poll()).toEqual([50]);
});
