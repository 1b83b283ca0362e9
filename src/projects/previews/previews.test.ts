import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openDashboard } from "../../../test/dashboard.ts";
import { visitor, worker } from "../../../test/live-apps.ts";
import { labelIn, waitingChange } from "../../../test/previews.ts";
import { serve } from "../../../test/server.ts";
import { runnerPid } from "../../runner-client/summon.ts";
import { changeById } from "../../store/apps/changes.ts";
import { runningServer } from "../../store/processes/server.ts";
import { previewBundle } from "./preview.ts";

const source = (name) =>
  worker(`
  if (url.search) await env.DATA.put(url.search.slice(1), true);
  if (url.pathname === "/out") return fetch("http://" + url.host).then(() => new Response("out"), () => new Response("kept in"));
  if (url.pathname === "/kept.js")
    return new Response("// ${name}", { headers: { "content-type": "text/javascript", "cache-control": "max-age=9999" } });
  const text = ["${name}", ...(await env.DATA.list()).map(({ key }) => key)].join(" ");
  return new Response(text, { headers: { "content-type": "text/html" } });`);
const app = (name) => ({ "package.json": "{}", "src/worker.ts": source(name) });
const checked = { isChecked: true };

test("a waiting change is served on a copy of the live data, through feedback and kills, until it ends", async () => {
  const { world, host, live, set, show, view, command, folders, processes } = await waitingChange();
  live.release(source("live"));
  expect(view()).toMatchObject({ awaiting: "plan", previewUrl: null, preview: null });
  show(app("first"));
  expect(view()).toMatchObject({ previewUrl: null, preview: { status: "building" } });

  // No check has left a bundle, so it is built. No server runs, so one is started.
  const { stdout, stderr } = await command("--wait");
  const { previewUrl, preview } = view();
  expect([preview.status, stdout]).toEqual(["ready", expect.stringContaining(`Preview: ${previewUrl}\n`)]);
  expect(stderr).toContain("in the background, until `slipway stop`");
  expect(await processes()).toEqual([]);
  const label = labelIn(previewUrl);
  const visit = (name, path) => visitor(runningServer(host).port).visit(name, path);
  const text = async (name, path) => (await visit(name, path)).text;
  expect(await world.json(world.root, "project", "create", "Twin", "--slug", label)).toMatchObject({ exit: 2 });
  expect((await visit(label.replace(/-[^-]+$/, "-0000000000"))).status).toBe(404);

  await visit("shop", "/?before");
  expect(await text(label, "/?tried")).toBe("first before tried");
  expect(await text("shop", "/?after")).toBe("live after before");
  expect(await text(label, "/out")).toBe("kept in");

  process.kill(runningServer(host).pid, "SIGKILL");
  await expect.poll(processes).toEqual([]);
  await command("--show");
  expect(await text(label)).toBe("first before tried");

  // Feedback. With no runner, the first round is still on disk when the second comes.
  process.kill(runnerPid(host), "SIGKILL");
  set({ head: null });
  expect(await visit(label)).toMatchObject({ status: 503, headers: { refresh: "5" } });
  show(app("second"), checked);
  expect(await text(label)).toBe("second after before");
  await expect.poll(folders).toEqual(["1-2"]);

  expect((await command("--cancel")).exit).toBe(0);
  expect(view()).toMatchObject({ state: "cancelled", previewUrl: null, preview: null });
  expect((await visit(label)).status).toBe(410);
  await expect.poll(folders).toEqual([]);
  expect([await processes(), await text("shop")]).toEqual([[], "live after before"]);
});

test("a preview says why it cannot be built or started, is tried again, and goes with its project", async () => {
  const { world, host, id, set, show, view, command, folders, processes } =
    await waitingChange('[apps]\nidle = "100ms"');
  const { visit } = visitor((await serve(world)).port);
  show({ "notes.md": "Soon\n" });
  const label = labelIn(view().previewUrl);
  expect(await visit(label)).toMatchObject({ status: 500, text: expect.stringContaining("has no code yet") });

  show({ "src/worker.ts": 'throw new Error("<b>no kettle</b>");' }, checked);
  expect((await visit(label)).text).toContain("&lt;b&gt;no kettle");
  expect((await command("--show")).stdout).toMatch(/could not be built or started:\n.*<b>no kettle/s);

  show(app("mended"), checked);
  expect((await visit(label, "/?kept")).text).toBe("mended kept");
  await expect.poll(processes).toEqual([]);
  expect((await visit(label)).text).toBe("mended kept");
  await expect.poll(processes).toEqual([]);

  rmSync(join(previewBundle(host, "1-3"), "worker.js"));
  expect((await visit(label)).text).toContain("has no worker.js");
  expect(view().preview).toEqual({ status: "failed", failureReason: expect.stringContaining("has no worker.js") });
  set({ previewBuild: { ...changeById(host, id).previewBuild, endedAt: 0 } });
  expect((await visit(label)).text).toBe("mended");

  await world.ok(world.root, "project", "archive", "shop", "--force");
  expect(await visit(label)).toMatchObject({ status: 410, text: expect.stringContaining("archived") });
  await expect.poll(folders).toEqual([]);
  expect(await processes()).toEqual([]);
});

test("in a browser, a preview shares no cookie or storage, and cannot write to the live app, nor outlast its round", async () => {
  const { world, live, show, view } = await waitingChange();
  const server = await serve(world);
  live.release(source("live"));
  show(app("preview"), checked);
  const [liveUrl, { previewUrl }] = [`http://shop.localhost:${server.port}`, view()];
  const dashboard = `http://localhost:${server.port}`;
  const opened = await openDashboard(world, dashboard);
  // Not the page that fails the test on a breach of its policy.
  const page = await opened.page.context().newPage();
  for (const _round of [1, 2]) {
    for (const url of [dashboard, liveUrl, previewUrl]) {
      await page.goto(url);
      const seen = await page.evaluate(() => {
        const own = location.hostname;
        // biome-ignore lint/suspicious/noDocumentCookie: as an app's script would
        for (const domain of [own, "localhost", "shop.localhost"]) document.cookie = `${own}=1; Domain=${domain}`;
        localStorage.setItem(own, "1");
        const names = [...document.cookie.split("; ").map((one) => one.split("=")[0]), ...Object.keys(localStorage)];
        return [...new Set(names.filter((name) => name.endsWith("localhost")))];
      });
      expect(seen).toEqual([new URL(url).hostname]);
    }
  }
  const script = () => page.evaluate(async () => (await fetch("/kept.js")).text());
  expect(await script()).toBe("// preview");
  await expect(page.evaluate(() => navigator.serviceWorker.register("/kept.js"))).rejects.toThrow("403");
  show(app("amended"), checked);
  expect(await script()).toBe("// amended");

  const refused = await page.evaluate(async (address) => {
    const directives = [];
    const all = new Promise((resolve) =>
      addEventListener(
        "securitypolicyviolation",
        (event) => directives.push(event.effectiveDirective) > 2 && resolve(),
      ),
    );
    await fetch(`${address}/?fetched`, { method: "POST", mode: "no-cors" }).catch(() => {});
    document.body.innerHTML = `<img src="${address}/?shown"><form method="post" action="${address}/?posted"></form>`;
    document.forms[0].submit();
    await all;
    return directives.sort();
  }, liveUrl);
  expect(refused).toEqual(["connect-src", "form-action", "img-src"]);
  expect(await (await server.app("shop")).text()).toBe("live");
});
