// A team's ordinary day, on any forge: five labelled requests land on a branch with every usual protection.
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ForgeKind } from "../src/forges/forge.ts";
import { startWatch } from "./requests.ts";
import { createSigningKey, publicKeyOf, useSigningKey } from "./signing.ts";
import { createWorld, policy } from "./world.ts";

type Soon<T> = T | Promise<T>;

/** A repository that the world's account may write to, and what other people do there. */
export interface TeamForge {
  kind: ForgeKind;
  /** The forge's root. */
  url: string;
  /** A clone that is not registered yet. */
  path: string;
  /** A private key that the forge trusts already. Without it, the journey makes one. */
  signingKey?: string;
  /**
   * From now on main takes only signed squashes of requests that are up to date, have one approval and have passed the
   * check "ci". With `landing = "push"`, the world's account may push there.
   */
  protectMain(publicKey: string): Soon<unknown>;
  createIssue(title: string): Soon<number>;
  /** Adds a commit to a branch, which starts from main if it is new. */
  pushBranch(branch: string, files: Record<string, string>): Soon<unknown>;
  openRequest(request: { branch: string; title: string; body: string }): Soon<number>;
  approve(number: number): Soon<unknown>;
  labelRequest(number: number, label: string): Soon<unknown>;
  /** The check "ci" passes on a commit. */
  passCheck(commit: string): Soon<unknown>;
  readRequest(number: number): Soon<{ head: string; isMerged: boolean; labels: string[] }>;
  isIssueClosed(number: number): Soon<boolean>;
}

const WISHES = ["VAT", "refunds", "coupons", "invoices", "receipts"];

/** `start` makes a repository with `files` on main, and cleans up with `onTestFinished`. */
export function teamJourney(name: string, landing: "push" | "merge", start: (world, files) => Promise<TeamForge>) {
  test(`on ${name}, five labelled requests land by ${landing} as up-to-date, approved, signed squashes`, async () => {
    const world = createWorld();
    const forge = await start(world, { "slipway.toml": policy("true", '[landing]\nstyle = "squash"\n') });
    const key = forge.signingKey ?? join(world.root, "signing-key");
    if (!forge.signingKey) createSigningKey(key);
    useSigningKey(world, key);
    const entry = `[[forge]]\nkind = "${forge.kind}"\nurl = "${forge.url}"\nlanding = "${landing}"\nlabel = "land"\npoll = "1s"\n`;
    world.settings(`${entry}\n[landing]\nsign = true\n`);
    await world.ok(world.root, "rig", "add", forge.path);

    const requests = [];
    for (const wish of WISHES) {
      const [issue, title] = [await forge.createIssue(`We need ${wish}`), `feat(shop): add ${wish}`];
      for (const part of wish === "VAT" ? ["code", "docs"] : ["code"])
        await forge.pushBranch(wish, { [`${wish}-${part}.txt`]: `${part}\n` });
      const number = await forge.openRequest({ branch: wish, title, body: `As asked.\n\nCloses #${issue}` });
      requests.push({ number, issue, title, checked: new Set() });
    }
    await forge.protectMain(publicKeyOf(key));

    const merged = new Set();
    /** The team's CI passes each new head. Gives how many requests are merged. */
    async function runChecks() {
      for (const { number, checked } of requests.filter(({ number }) => !merged.has(number))) {
        const { head, isMerged } = await forge.readRequest(number);
        if (isMerged) merged.add(number);
        else if (!checked.has(head)) await forge.passCheck(head);
        if (!isMerged) checked.add(head);
      }
      return merged.size;
    }
    await runChecks();
    for (const { number } of requests) {
      await forge.approve(number);
      await forge.labelRequest(number, "land");
    }
    const stop = startWatch(world);
    const ended = async () => (await world.ok(forge.path, "status")).submissions.filter(({ failure }) => failure);
    await expect
      .poll(runChecks, { timeout: 150_000, interval: 1000 })
      .toBe(WISHES.length)
      .catch(async (error) => expect.unreachable(`${error.message}\n${JSON.stringify([await ended(), await stop()])}`));
    for (const { number, issue } of requests) {
      await expect.poll(() => forge.isIssueClosed(issue)).toBe(true);
      await expect.poll(async () => (await forge.readRequest(number)).labels).toEqual([]);
    }

    const { submissions } = await world.ok(forge.path, "status");
    expect(submissions.map(({ state }) => state)).toEqual(WISHES.map(() => "landed"));
    const commits = world.git(forge.path, "rev-list", "--min-parents=1", "HEAD").split("\n");
    const written = commits.map((commit) => world.git(forge.path, "cat-file", "commit", commit));
    expect(written).toHaveLength(WISHES.length);
    for (const { number, issue, title, checked } of requests) {
      const commit = written.find((text) =>
        text.includes(`\n\n${title} (${forge.kind === "gitlab" ? "!" : "#"}${number})\n`),
      );
      expect(commit).toContain(`Closes #${issue}`);
      // A stand-in cannot sign the commit of its merge call.
      if (landing === "push" || forge.kind === "gitea") expect(commit).toContain("BEGIN SSH SIGNATURE");
      // Its own head, one update, and for a push the squash.
      expect(checked.size).toBeLessThanOrEqual(landing === "push" ? 3 : 2);
    }
    expect(requests.filter(({ checked }) => checked.size > 1).length).toBeGreaterThanOrEqual(WISHES.length - 1);
  }, 200_000);
}
