// What every forge's adapter must do. Each test gets a new repository with one commit on main.
import { describe, expect, test } from "vitest";
import { connect } from "../src/forges/connection.ts";
import type { ForgeKind } from "../src/forges/forge.ts";
import { openForge } from "../src/forges/open.ts";
import { forgeProxy, serve } from "./forge-proxy.ts";

type Soon<T> = T | Promise<T>;

/** A repository, and what other people do to it past the adapter. `start` cleans up with `onTestFinished`. */
export interface ForgeUnderTest {
  kind: ForgeKind;
  /** The forge's root. */
  url: string;
  slug: string;
  token: string;
  /** The token's user name. It may write to the repository. */
  account: string;
  createIssue(issue: { title: string; body?: string; labels?: string[]; closed?: boolean }): Soon<number>;
  /** Adds a commit to a branch, which starts from main if it is new. Resolves once the forge has taken note. */
  pushBranch(branch: string): Soon<string>;
  /** The commit of a full ref. */
  tip(ref: string): Soon<string>;
  /** Pushes a merge of the branch to main, as the gate would, and gives that commit. */
  landByPush(branch: string): Soon<string>;
  labelRequest(number: number, label: string): Soon<unknown>;
  /** From now on main takes no push from the account, and a request needs one approval and the check "ci". */
  protectMain(): Soon<unknown>;
  approve(number: number): Soon<unknown>;
  reportCheck(commit: string, name: string, state: "success" | "failure"): Soon<unknown>;
  /** The gate's latest status, with `state` in the words of `CommitStatus`. */
  statusOf(commit: string): Soon<{ state: string; description: string } | undefined>;
}

const asked = (branch, more = {}) => ({ branch, target: "main", title: branch, body: "Why", draft: false, ...more });
const numbers = (list) => list.map(({ number }) => number);
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const isWrite = ({ method }) => method !== "GET";
const JSON_TYPE = { "content-type": "application/json" };
const withSmallPages = (path) => path.replace(/\b(limit|per_page)=\d+/, "$1=2");

/** A rule for the proxy that acts on the first `count` calls that match, and forwards the rest. */
function first(count, act, matches = (_call) => true) {
  let left = count;
  return (call, forward) => (matches(call) && left-- > 0 ? act(forward) : forward());
}

export function forgeContract(name: string, start: () => Promise<ForgeUnderTest>) {
  async function begin() {
    const other = await start();
    const proxy = await forgeProxy(other.url);
    const site = { kind: other.kind, url: proxy.url, slug: other.slug, landing: "push", pollMs: 100 } as const;
    const withToken = (token) => openForge(connect(site, token));
    const forge = await withToken(other.token);
    async function propose(branch, more?) {
      await other.pushBranch(branch);
      return forge.openRequest(asked(branch, more));
    }
    return { other, proxy, forge, withToken, propose };
  }

  describe(`the forge contract: ${name}`, () => {
    test("reads issues and keeps comments, past 100 of each", async () => {
      const { other, forge, propose, withToken } = await begin();
      expect(forge).toMatchObject({ kind: other.kind, slug: other.slug });
      expect(await forge.account()).toBe(other.account);
      const number = await other.createIssue({ title: "Größe <b>", body: "One\n\nTwo", labels: ["bug"] });
      const closed = await other.createIssue({ title: "Done", closed: true });
      const open = [number];
      while (open.length < 103) open.unshift(await other.createIssue({ title: `Issue ${open.length}` }));
      await propose("not-an-issue");

      expect(numbers(await forge.listIssues({ state: "open" }))).toEqual(open);
      expect(await forge.listIssues({ state: "all" })).toHaveLength(104);
      expect(await forge.listIssues({ state: "closed" })).toMatchObject([
        { number: closed, state: "closed", body: "" },
      ]);
      expect(numbers(await forge.listIssues({ state: "open", label: "bug" }))).toEqual([number]);
      expect(await forge.listIssues({ state: "open", label: "unheard-of" })).toEqual([]);
      const issue = { number, title: "Größe <b>", body: "One\n\nTwo", state: "open", labels: ["bug"] };
      expect(await forge.readIssue(number)).toMatchObject({ ...issue, url: expect.stringContaining(`/${number}`) });

      const thread = { kind: "issue", number } as const;
      const bodies = Array.from({ length: 102 }, (_, index) => `Comment ${index}`);
      const comments = [];
      for (const body of bodies) comments.push(await forge.addComment(thread, body));
      expect(comments[0]).toMatchObject({ author: other.account, body: bodies[0] });
      await forge.editComment(thread, comments[101].id, "Edited");
      expect((await forge.listComments(thread)).map(({ body }) => body)).toEqual(bodies.with(101, "Edited"));

      for (let count = 0; count < 2; count++) await forge.closeIssue(number);
      expect((await forge.readIssue(number)).state).toBe("closed");

      expect(await failure(forge.readIssue(9999))).toMatchObject({ code: "forge_not_found" });
      expect(await failure(forge.readRequest(9999))).toMatchObject({ code: "forge_not_found" });
      const denied = await failure((await withToken("not-the-token")).account());
      expect(denied).toMatchObject({ code: "forge_denied", message: expect.not.stringContaining("not-the-token") });
    });

    test("opens, lists, updates and labels requests", async () => {
      const { other, proxy, forge, propose } = await begin();
      const head = await other.pushBranch("work/one");
      const request = await forge.openRequest(asked("work/one"));
      const { number } = request;
      expect(request).toMatchObject({ ...asked("work/one"), head, state: "open", fromFork: false, mergeCommit: null });
      expect(request.author).toBe(other.account);
      expect((await forge.openRequest(asked("work/one"))).number).toBe(number);
      expect(await other.tip(forge.headRef(number))).toBe(head);

      const draft = await propose("two", { draft: true });
      expect(draft.draft).toBe(true);
      expect(await forge.updateRequest(draft.number, { title: "Renamed" })).toMatchObject({ draft: true });
      const ready = await forge.updateRequest(draft.number, { draft: false, body: "New" });
      expect(ready).toMatchObject({ draft: false, title: "Renamed", body: "New" });
      const third = await propose("three");
      proxy.interfere((call, forward) => forward(withSmallPages(call.path)));
      expect(numbers(await forge.listRequests({ state: "open" }))).toEqual([third.number, draft.number, number]);
      proxy.interfere();
      expect(numbers(await forge.listRequests({ state: "all", branch: "work/one" }))).toEqual([number]);

      const thread = { kind: "request", number } as const;
      await forge.editComment(thread, (await forge.addComment(thread, "Card")).id, "New card");
      expect(await forge.listRequests({ state: "open", label: "land" })).toEqual([]);
      await other.labelRequest(number, "land");
      expect(await forge.listRequests({ state: "open", label: "land" })).toMatchObject([{ number, labels: ["land"] }]);
      expect(await forge.labelledAfterPush(await forge.readRequest(number), "land")).not.toBe(false);
      const moved = await other.pushBranch("work/one");
      await expect.poll(async () => (await forge.readRequest(number)).head).toBe(moved);
      expect(await forge.labelledAfterPush(await forge.readRequest(number), "land")).not.toBe(true);
      await forge.removeLabel(number, "land");
      await forge.removeLabel(number, "land");
      expect((await forge.readRequest(number)).labels).toEqual([]);
      expect(await forge.listComments(thread)).toMatchObject([{ body: "New card" }]);
    });

    test("merges only the pinned head, and concludes a request that a push landed", async () => {
      const { other, proxy, forge, propose } = await begin();
      const call = { style: "merge", title: "Land it", message: "Checked" } as const;
      const { number, head: stale } = await propose("one");
      const head = await other.pushBranch("one");
      await expect.poll(() => other.tip(forge.headRef(number))).toBe(head);
      expect(await forge.merge(number, { ...call, head: stale })).toMatchObject({ kind: "head-moved" });
      const merged = await forge.merge(number, { ...call, head });
      expect(merged).toEqual({ kind: "merged", commit: await other.tip("refs/heads/main") });
      expect(await forge.readRequest(number)).toMatchObject({ state: "merged", mergeCommit: merged.commit });

      const second = await propose("two");
      const loseSuccess = async (forward) => {
        const reply = await forward();
        return reply.status === 200 ? "drop" : reply;
      };
      proxy.interfere(first(99, loseSuccess, isWrite));
      const squashed = await forge.merge(second.number, { ...call, style: "squash", head: second.head });
      expect(squashed).toEqual({ kind: "merged", commit: await other.tip("refs/heads/main") });
      proxy.interfere();

      const pushed = await propose("three");
      const commit = await other.landByPush("three");
      expect((await forge.concludeRequest(pushed.number, commit)).state).toBe("merged");
      expect((await forge.concludeRequest(pushed.number, commit)).state).toBe("merged");
      expect(await forge.listRequests({ state: "open" })).toEqual([]);
      expect(await forge.listRequests({ state: "all" })).toHaveLength(3);
    });

    test("posts statuses, and reads what a protected branch asks for", async () => {
      const { other, forge, propose } = await begin();
      const request = await propose("one");
      const { number, head } = request;
      const readiness = async () => forge.readiness(await forge.readRequest(number));
      expect(await forge.branchRules("main")).toMatchObject({
        againstPush: [],
        againstMerge: [],
        needsUpToDate: false,
      });
      expect(await readiness()).toEqual({ unapproved: undefined, checks: [] });
      for (const state of ["pending", "pending", "failure", "failure", "pending", "success"] as const) {
        await forge.setStatus(head, { state, description: `It is ${state}` });
        expect(await other.statusOf(head)).toMatchObject({ state, description: `It is ${state}` });
      }

      await other.protectMain();
      expect((await forge.branchRules("main")).againstPush).not.toEqual([]);
      expect(await readiness()).toMatchObject({ unapproved: expect.any(String), checks: [{ state: "pending" }] });
      const call = { head, style: "merge", title: "Land it", message: "" } as const;
      expect(await forge.merge(number, call)).toMatchObject({ kind: "refused" });
      await other.reportCheck(head, "ci", "failure");
      expect((await readiness()).checks).toMatchObject([{ state: "failure" }]);
      await other.reportCheck(head, "ci", "success");
      await other.approve(number);
      expect(await readiness()).toMatchObject({ unapproved: undefined, checks: [{ state: "success" }] });
      expect(await forge.merge(number, call)).toMatchObject({ kind: "merged" });
    });

    test("outlasts rate limits, 5xx replies and lost replies, and writes nothing twice", async () => {
      const { other, proxy, forge } = await begin();
      const number = await other.createIssue({ title: "One" });
      const thread = { kind: "issue", number } as const;
      proxy.interfere(first(1, () => ({ status: 429, headers: { "retry-after": "1" } }), isWrite));
      await forge.addComment(thread, "Same");
      const [limited, retried] = proxy.calls.filter(isWrite);
      expect(retried.at - limited.at).toBeGreaterThanOrEqual(990);
      proxy.interfere(first(2, () => ({ status: 503 })));
      expect((await forge.readIssue(number)).title).toBe("One");

      const mishaps = [
        (forward) => forward().then(() => "drop"),
        (forward) => forward().then(() => ({ status: 502 })),
        () => ({ status: 500 }),
      ];
      for (const [index, mishap] of mishaps.entries()) {
        proxy.interfere(first(1, mishap, isWrite));
        const comment = await forge.addComment(thread, `Try ${index}`);
        expect((await forge.listComments(thread)).slice(index + 1)).toEqual([comment]);
        const head = await other.pushBranch(`try-${index}`);
        proxy.interfere(first(1, mishap, isWrite));
        await forge.openRequest(asked(`try-${index}`));
        expect(await forge.listRequests({ state: "all" })).toHaveLength(index + 1);
        proxy.interfere(first(1, mishap, isWrite));
        await forge.setStatus(head, { state: "pending", description: "Queued" });
        expect(await other.statusOf(head)).toMatchObject({ state: "pending" });
      }

      proxy.interfere(() => ({ status: 500 }));
      expect(await failure(forge.readIssue(number))).toMatchObject({ code: "forge_unreachable", exit: 4 });
      expect(proxy.calls).toHaveLength(4);
      proxy.interfere(() => ({ status: 429, headers: { "retry-after": "3600" } }));
      expect(await failure(forge.readIssue(number))).toMatchObject({ message: expect.stringContaining("1h") });
      expect(proxy.calls).toHaveLength(1);
      proxy.close();
      const down = { code: "forge_unreachable", message: expect.stringContaining(proxy.url) };
      expect(await failure(forge.listIssues({ state: "open" }))).toMatchObject(down);
      expect(await failure(forge.addComment(thread, "Lost"))).toMatchObject(down);
    });

    test("keeps the token from other servers and out of errors", async () => {
      const { other, proxy, forge } = await begin();
      const strays = [];
      const elsewhere = await serve((request, response) => {
        strays.push(request.url);
        response.writeHead(200, JSON_TYPE).end("[]");
      });
      for (const title of ["One", "Two", "Three"]) await other.createIssue({ title });
      proxy.interfere(({ path }) => ({ status: 307, headers: { location: elsewhere.url + path } }));
      expect(await failure(forge.account())).toMatchObject({ message: expect.stringContaining(elsewhere.url) });

      proxy.interfere(async (call, forward) => {
        const reply = await forward(withSmallPages(call.path));
        const link = reply.headers.link?.replaceAll(new URL(proxy.url).origin, elsewhere.url);
        return { ...reply, headers: { ...reply.headers, ...(link && { link }) } };
      });
      // An adapter that counts pages itself gets them all. One that follows links must stop, not give a short list.
      const outcome = await forge.listIssues({ state: "open" }).then(
        ({ length }) => length,
        ({ code }) => code,
      );
      expect([3, "forge_unreachable"]).toContain(outcome);
      expect(strays).toEqual([]);

      proxy.interfere(first(1, () => ({ status: 301, headers: { location: proxy.calls[0].path } })));
      expect(await forge.account()).toBe(other.account);
      proxy.interfere(() => ({ status: 401, headers: JSON_TYPE, body: `{"message":"Bad token ${other.token}"}` }));
      expect(JSON.stringify(await failure(forge.account()))).not.toContain(other.token);
    });
  });
}
