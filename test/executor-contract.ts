// One suite for every executor. Its argument is described in executor-harness.ts.
import { expect, test } from "vitest";
import { checks, createCourt } from "./executor-harness.ts";
import { hostListContract } from "./host-list-contract.ts";
import { loopbackServer, markedSleep } from "./host-probes.ts";
import { stepContract } from "./step-contract.ts";
import { policy } from "./world.ts";

const ONLINE = "network = true";
const failedWith = (words) => ({ kind: "failed", summary: expect.stringContaining(words) });

function trialContract(subject) {
  test("a step gets the candidate, allowed variables and its trial's files, and the verdict names the executor", async () => {
    const { shop, candidate, trial } = await createCourt(subject, {
      settings: { sandbox: { env: ["GRANTED"] } },
      env: { GRANTED: "yes", OTHER: "unlisted", HTTPS_PROXY: "http://127.0.0.1:1" },
      home: { ".npmrc": "registry=http://127.0.0.1:2/\r\n//127.0.0.1:2/:_authToken=unlisted" },
    });
    const commit = candidate({ "new.txt": "new\n" });
    const read = 'cat README.md made "$HOME/made" "$TMPDIR/made" 2>/dev/null';
    const steps = checks({
      git: `git diff --name-only "$SLIPWAY_BASE"; git status -s; git describe; git rev-parse HEAD
        echo wen > new.txt; git diff --name-only; echo new > new.txt`,
      offline: 'env; echo 1 > made; echo 2 > "$HOME/made"; echo 3 > "$TMPDIR/made"',
      online: [`env; cat "$NPM_CONFIG_USERCONFIG"; npm config get registry; ${(await loopbackServer()).fetch}`, ONLINE],
      read,
    });
    const { outcome, printed, record } = await trial(steps, { commit });
    expect(outcome).toEqual({ kind: "passed" });
    expect(record).toMatchObject({ outcome: "passed", executor: subject.name, confinement: subject.confinement });
    expect(printed.git).toBe(`new.txt\nv1-1-g${commit.slice(0, 7)}\n${commit}\nnew.txt\n`);
    expect(printed.offline.split("\n")).toEqual(
      expect.arrayContaining(["CI=true", "GRANTED=yes", `SLIPWAY_BASE=${shop.tip()}`]),
    );
    expect(printed.offline).not.toMatch(/unlisted|PROXY|NPM_CONFIG|SLIPWAY_HOME/);
    expect(printed.online).toContain("HTTPS_PROXY=http://127.0.0.1:1\n");
    expect(printed.online).toMatch(/^http:\/\/127.0.0.1:2\/\nfrom the host\n$/m);
    expect(printed.online).not.toMatch(/unlisted|_authToken/);
    expect(printed.read).toBe("shop\n1\n2\n3\n");
    const rewriting = await trial(policy("test ! -e new.txt || echo wen > new.txt"), { commit });
    expect(rewriting.outcome).toMatchObject(failedWith("-new\n+wen"));
    expect((await trial(policy(`${read}; cat new.txt`), { commit })).output).toBe("shop\nnew\n");
  });

  test("a step ends with its status, at its timeout or when it is cancelled, and its children end with it", async () => {
    const { trial } = await createCourt(subject);
    const sleep = markedSleep();
    const ended = await trial(
      checks({
        large: "head -c 3000000 /dev/zero",
        parent: `${sleep.command} & echo done`,
        streams: "echo a; echo b >&2; echo c > /dev/stderr; cat; exit 7",
        after: "echo ran",
      }),
    );
    expect(ended.outcome).toMatchObject({ check: "streams", ...failedWith("exited with status 7.") });
    expect(ended.record).toMatchObject({ outcome: "failed", executor: subject.name, confinement: subject.confinement });
    expect({ ...ended.printed, large: ended.printed.large.length }).toEqual({
      large: 3_000_000,
      parent: "done\n",
      streams: "a\nb\nc\n",
    });
    expect(sleep.isRunning()).toBe(false);
    for (const [script, status] of Object.entries({ "no-such-program": 127, "--help": 127, "kill -15 $$": 143 })) {
      expect((await trial(policy(script))).outcome).toMatchObject(failedWith(`exited with status ${status} `));
    }
    await expect(trial(policy("kill -9 $$"))).rejects.toMatchObject({ code: "run_killed" });

    const stubborn = `trap '' TERM; ${sleep.command} & echo started; wait`;
    expect((await trial(policy(stubborn, 'timeout = "1s"'))).outcome).toMatchObject(failedWith("timed out after 1s"));
    expect(sleep.isRunning()).toBe(false);
    const controller = new AbortController();
    const { signal } = controller;
    const cancelled = trial(policy(stubborn), { signal });
    await expect.poll(sleep.isRunning).toBe(true);
    controller.abort();
    expect((await cancelled).outcome).toEqual({ kind: "cancelled" });
    // A worker hears of it with its next heartbeat.
    if (subject.worker) await expect.poll(sleep.isRunning).toBe(false);
    expect(sleep.isRunning()).toBe(false);
    expect(await trial(policy("echo ran"), { signal })).toMatchObject({ outcome: { kind: "cancelled" }, output: "" });
  });

  test("a service runs beside the check that names it, each with its own variables, and ends with it", async () => {
    const { trial } = await createCourt(subject);
    const sleep = markedSleep();
    const up = '"$TMPDIR/up"';
    const source = (run) => `${policy(`cat ${up}; echo "$WHO"`, 'services = "db"\nenv = { WHO = "a check" }')}
      [[service]]
      name = "db"
      run = ${JSON.stringify(run)}
      ready = 'test -s ${up}'
      env = { WHO = "a service" }`;
    const passing = await trial(source(`trap 'echo down; exit' TERM; ${sleep.command} & echo "$WHO" > ${up}; wait`));
    expect(passing.outcome).toEqual({ kind: "passed" });
    expect(passing.output).toContain("a service\na check\n");
    expect(passing.output).toContain("[service db] down\n");
    const failing = await trial(source(`${sleep.command} & printf 'no port' >&2; exit 3`));
    expect(failing.outcome).toMatchObject(failedWith('"db" exited with status 3 before the check began.\nno port'));
    expect(sleep.isRunning()).toBe(false);
  });

  test("only a candidate that passed and landed leaves a cache, which no later run can change", async () => {
    const { trial, candidate, land } = await createCourt(subject, { files: { lock: "1\n" } });
    const cached = (run) => `[toolchain]
      run = "mkdir -p deps && cp lock deps/from"
      skip_on_cache_hit = true
      ${policy(run)}
      [[checkout.cache]]
      key = ["lock"]
      paths = ["deps"]`;
    const use = async (run, commit) => {
      const { hits, runs, output } = await trial(cached(run), { commit });
      return [...hits, runs[0].verdict, output];
    };
    const failing = candidate({ name: "failing" });
    expect(await use("touch deps/failed; false", failing)).toEqual(["miss", "passed", ""]);
    await land(failing);
    expect(await use("ls deps; touch deps/unlanded", candidate({ name: "unlanded" }))).toEqual([
      "miss",
      "passed",
      "from\n",
    ]);
    const landed = candidate({ name: "landed" });
    expect(await use("ls deps", landed)).toEqual(["miss", "passed", "from\n"]);
    await land(landed);
    const spoil = "cat deps/*; echo spoilt | tee deps/from > deps/more";
    const spoiler = candidate({ name: "spoiler" });
    expect(await use(spoil, spoiler)).toEqual(["exact", "skipped", "1\n"]);
    await land(spoiler);
    expect(await use("cat deps/*", candidate({ name: "next" }))).toEqual(["exact", "skipped", "1\n"]);
    expect(await use("cat deps/*", candidate({ lock: "2\n" }))).toEqual(["partial", "passed", "2\n"]);
  });
}

function confinementContract(subject) {
  test("a step reaches nothing of the home, the state, the rig, git's metadata or the host's loopback", async () => {
    const { world, machine, shop, trial } = await createCourt(subject, { home: { ".ssh/id": "unseen" } });
    world.git(shop.path, "config", "slipway.note", "unseen");
    const files = [`${machine.env.HOME}/.ssh/id`, `${machine.home}/config.toml`, `${world.home}/config.toml`];
    const tampering = ["echo x > .git", "rm .git", "mv .git aside", "git config a.b c", "git tag made"];
    const serve = `require("http").createServer((_, r) => r.end("own")).listen(8080, () =>
      fetch("http://localhost:8080").then((r) => r.text()).then(console.log).then(process.exit))`;
    const sleep = markedSleep();
    const { outcome, printed } = await trial(
      checks({
        seen: `ls -d ${files.join(" ")} ${shop.path}/README.md ${shop.canonical} 2>/dev/null
          git config --list | grep -E 'unseen|acme'; git describe`,
        writable: `for d in / /usr /etc "$(git rev-parse --git-dir)" .; do test -w "$d" && echo "$d"; done
          for s in "${tampering.join('" "')}"; do sh -c "$s" 2>/dev/null && echo "$s"; done; git tag`,
        powers: "grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status",
        loopback: `${(await loopbackServer()).fetch}; node -e '${serve}'`,
        session: `setsid sh -c 'touch up; exec ${sleep.command}' >/dev/null 2>&1 & until test -e up; do sleep 0.01; done`,
      }),
    );
    expect(outcome).toEqual({ kind: "passed" });
    expect(printed).toEqual({
      seen: "v1\n",
      writable: ".\nv1\n",
      powers: expect.stringMatching(/^CapEff:\s0+\nCapBnd:\s0+\nNoNewPrivs:\s1\n$/),
      loopback: "ECONNREFUSED\nown\n",
      session: "",
    });
    expect(world.git(shop.path, "tag")).toBe("v1");
    expect(sleep.isRunning()).toBe(false);
  });
}

/** What every executor must do. */
export function executorContract(subject) {
  trialContract(subject);
  if (subject.isConfined !== false) confinementContract(subject);
  if (subject.isConfined !== false) hostListContract(subject);
  if (!subject.worker) stepContract(subject);
}
