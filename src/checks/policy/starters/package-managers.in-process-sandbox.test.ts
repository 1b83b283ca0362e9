import { execFile, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { SAMPLES } from "../../../../test/package-managers.ts";
import { startRegistry } from "../../../../test/registry.ts";
import { createWorld } from "../../../../test/world.ts";

// Every shape of every tool would take minutes, so that is done only with SLIPWAY_TEST_ALL_SAMPLES=1.
const USUAL = ["pnpm 12 workspace", "Yarn 4 workspace", "Bun package", "Cargo package"];
const ALL = Object.keys(SAMPLES).flatMap((tool) => [
  `${tool} package`,
  ...(tool === "pip" ? [] : [`${tool} workspace`]),
]);

test.each(process.env.SLIPWAY_TEST_ALL_SAMPLES ? ALL : USUAL)(
  "%s: from `init` to two items that each add a dependency",
  async (name) => {
    const sample = SAMPLES[name.replace(/ \w+$/, "")](name.endsWith("workspace"));
    const [world, registry] = [createWorld(), await startRegistry(sample.language)];
    onTestFinished(registry.close);
    for (const each of ["apple", "base", "more", "zebra"]) registry.publish(each);
    if (sample.language === "python") registry.publish("pytest", "1.0.0", "import test_app");
    const { url } = registry;
    Object.assign(world.env, sample.env?.(url), {
      PATH: [sample.bin, dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
      // A tool that turns to its default index gets no further than this test.
      ...{ HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" },
    });
    world.write(world.env.HOME, sample.home?.(url) ?? {});

    /** What the user runs. It gives what that downloaded. */
    async function user(cwd, command) {
      await promisify(execFile)("sh", ["-c", `exec </dev/null >&2; ${command}`], { cwd, env: world.env });
      return registry.takeDownloads();
    }
    async function land(item) {
      const data = await world.ok(clone, "land", item);
      expect([data.state, data.warnings ?? []]).toEqual(["landed", []]);
      return { ...data, downloads: registry.takeDownloads() };
    }
    async function workspace(item) {
      const { data, stderr } = await world.json(clone, "start", item);
      expect(stderr.includes(`\`slipway start ${item} --setup\` installs them`)).toBe(sample.needsSetUp);
      if (sample.needsSetUp) await world.ok(clone, "start", item, "--setup");
      expect(registry.takeDownloads()).toEqual([]);
      const traces = "grep -rlE '/slipway/(home|place)' .; find . -lname '*/slipway/home*' -o -lname '/slipway/*'";
      expect(spawnSync("sh", ["-c", traces], { cwd: data.path, encoding: "utf8" }).stdout).toBe("");
      return { path: data.path, member: join(data.path, sample.member) };
    }

    const { path: clone } = world.repository("shop", sample.files(url));
    await user(clone, sample.install);
    world.commit(clone, {}, "Lock");
    await world.ok(clone, "init");
    expect((await land("policy")).downloads).toContain("base@1.0.0");

    const [first, second] = [await workspace("apple"), await workspace("zebra")];
    await user(first.member, `${sample.test} && ${sample.add("apple")}`);
    await user(second.member, sample.add("zebra"));
    for (const { path } of [first, second]) world.commit(path, {}, "Add a dependency");
    registry.publish("base", "1.1.0");
    expect((await land("apple")).downloads).toEqual(["apple@1.0.0"]);
    expect((await land("zebra")).regenerated).toEqual(sample.lock === "requirements.txt" ? [] : [sample.lock]);

    const { stale } = await world.ok(first.path, "update");
    expect(stale).toEqual(["cargo", "go"].includes(sample.language) ? [] : [sample.lock]);
    const lock = world.git(first.path, "show", `HEAD:${sample.lock}`);
    expect(["apple", "zebra", "1.1.0"].map((word) => lock.includes(word))).toEqual([true, true, false]);
    await user(first.path, sample.install);
    expect(world.git(first.path, "status", "--porcelain")).toBe("");
  },
  600_000,
);
