import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { findCondaProgram } from "../../../scripts/programs.mjs";
import { loopbackServer, markedSleep } from "../../../test/host-probes.ts";
import { check, createTrials } from "../../../test/trials.ts";

const service = (name: string, run: string, keys = {}): string => stringify({ service: [{ name, run, ...keys }] });
const folderOf = (program: string): string => dirname(realpathSync(findCondaProgram(program)));

test("PostgreSQL and Redis serve a traced check, and what a service reads counts for the check", async () => {
  const [pg, redis] = [folderOf("postgres"), folderOf("redis-server")];
  const files = { "redis.conf": "maxclients 77\n" };
  const { reusing, candidate } = await createTrials(files, stringify({ sandbox: { read: [pg, redis].map(dirname) } }));
  const services = [
    service("db", `data=$(mktemp -d) && ${pg}/initdb -N -A trust "$data" && ${pg}/postgres -F -D "$data" -k /tmp`, {
      ready: `${pg}/pg_isready -h 127.0.0.1`,
      timeout: "3m",
    }),
    service("cache", `${redis}/redis-server ./redis.conf --save ""`, { ready: `${redis}/redis-cli ping` }),
  ].join("\n");
  const traced = { needs: [], trace: true };
  const source = [
    check("sql", `${pg}/psql -h 127.0.0.1 -Atc "select 6 * 7" postgres`, { ...traced, services: ["db"] }),
    check("keys", `${redis}/redis-cli config get maxclients`, { ...traced, services: ["cache"] }),
    services,
  ].join("\n");
  const first = await reusing(source);
  expect(first.outcome).toEqual({ kind: "passed" });
  expect(first.output).toMatch(/^42$.*^\[service db\] [^\n]*database system is shut down$/ms);
  expect(first.output).toMatch(/^maxclients\n77$.*^\[service cache\] [^\n]*ready to exit/ms);
  expect((await reusing(source, candidate({ "README.md": "x" }))).ran).toEqual({});
  const changed = await reusing(source, candidate({ "redis.conf": "maxclients 78\n" }));
  expect(changed.ran).toEqual({ keys: "redis.conf changed" });
  expect(Object.keys((await reusing(source.replace("--save", "--hz 9 --save"))).ran)).toEqual(["keys"]);
});

test("two checks at once have a Redis each on the same port, and each try of a row gets a new one", async () => {
  const redis = folderOf("redis-server");
  const { trial } = await createTrials({}, stringify({ sandbox: { read: [dirname(redis)] } }));
  const cache = service("cache", `${redis}/redis-server --save ""`, { ready: `${redis}/redis-cli ping` });
  const count = `${redis}/redis-cli incr visits`;
  const counts = (output: string) => output.match(/^\d+$/gm);

  // The first holds its port until the second has ended.
  const [holder, sleep] = [new AbortController(), markedSleep()];
  const held = trial(check("a", `${count}; ${sleep.command}`, { services: "cache" }) + cache, undefined, {
    signal: holder.signal,
  });
  await expect.poll(sleep.isRunning).toBe(true);
  const retried = check("b", `${count}; test -e tried || ! touch tried`, { services: "cache", retries: 1 });
  const row = await trial(retried + check("c", `! ${count} 2>/dev/null`) + cache);
  expect([row.outcome.kind, counts(row.output), sleep.isRunning()]).toEqual(["passed", ["1", "1"], true]);
  holder.abort();
  expect([(await held).outcome.kind, counts((await held).output)]).toEqual(["cancelled", ["1"]]);
});

test("a service that is never ready or that dies fails the check with its own output", async () => {
  const { trial } = await createTrials();
  async function summary(run: string, keys: object, checks = "echo checked", more = {}): Promise<string> {
    const source = check("test", checks, { services: ["db", "other"], ...more });
    const services = [service("other", "echo error: other; sleep 600"), service("db", run, keys)];
    return (await trial([source, ...services].join("\n"))).outcome.summary;
  }
  const stuck = "echo recovering; sleep 600";
  const ready = "echo no answer; exit 2";
  expect(await summary(stuck, { ready, timeout: "3s" })).toBe(
    'The service "db" was not ready within its `timeout` of 3s. Its `ready` exited with status 2.\nrecovering\nready: no answer',
  );
  expect(await summary(stuck, { ready: "sleep 600" }, "true", { timeout: "3s" })).toBe(
    'The service "db" was not ready when the check timed out after 3s. Its `ready` had not ended.\nrecovering',
  );
  const fragile = "until test -e poked; do sleep 0.01; done; echo corrupt; kill -9 $$";
  expect(await summary(fragile, {}, "touch poked; sleep 600")).toBe(
    'The service "db" exited with status 137 (SIGKILL) while the check ran.\ncorrupt',
  );
  expect(await summary("sleep 600 &", { ready: "false" })).toContain("must stay in the foreground");
  const noisy = "seq 100000 140000; touch up; sleep 600";
  expect(await summary(noisy, {}, "printf wrong; until test -e up; do sleep 0.05; done; exit 4")).toMatch(
    /exited with status 4\. The log also has its services' output\.\nwrong(\n\[slipway: \d+ lines .*)?$/,
  );
});

test("on the host's loopback, checks take turns at a service, and another's server does not stand in", async () => {
  const { trial, world } = await createTrials({}, '[runs]\nexecutor = "open"');
  const port = `${world.root}/port`;
  const db = (keys: object) =>
    service("db", `mkdir ${port} || exit; trap 'rmdir ${port}' TERM; touch up; sleep 600`, keys);
  const user = check("test", "sleep 0.5", { services: "db" });
  const both = await Promise.all([1, 2].map(() => trial(user + db({ ready: "test -e up" }))));
  expect(both.map(({ outcome }) => outcome)).toEqual([{ kind: "passed" }, { kind: "passed" }]);
  const { outcome } = await trial(user + db({ ready: (await loopbackServer()).fetch }));
  expect(outcome.summary).toContain("its `ready` passes without it");
});
