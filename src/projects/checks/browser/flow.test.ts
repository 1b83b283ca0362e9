import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { bundleFiles } from "../../../../test/browser-apps.ts";
import { tellingLines } from "../../../checks/output/telling-lines.ts";
import { makeFolder } from "../../../host/files/files.ts";
import { treesOf } from "../../../host/processes/process-tree.ts";
import { launchChromium } from "./chromium.ts";
import { checkBundle } from "./run.ts";
import { LIMITS } from "./tab.ts";

const root = mkdtempSync(join(tmpdir(), "slipway-browser-"));
let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium({ PATH: process.env.PATH, HOME: root });
});
afterAll(async () => {
  await browser?.close();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

async function check(routes, { limits = {}, files = bundleFiles(routes), onLine } = {}) {
  const scratch = mkdtempSync(join(root, "app-"));
  const [bundle, evidence, lines] = [join(scratch, "bundle"), join(scratch, "evidence"), []];
  for (const [name, text] of Object.entries(files)) {
    makeFolder(dirname(join(bundle, name)));
    writeFileSync(join(bundle, name), text);
  }
  const say = (line) => {
    lines.push(line);
    onLine?.(line);
  };
  const passed = await checkBundle(browser, { bundle, evidence, scratch, env: {}, say }, { ...LIMITS, ...limits });
  const log = lines.join("\n");
  return { passed, log, card: tellingLines(log, 2000), shots: readdirSync(makeFolder(evidence)).sort() };
}

test("follows what a visitor could, breadth first, up to 8 pages, and never leaves the app", async () => {
  let visits = 0;
  const outside = createServer((_, response) => response.end(String(++visits)));
  await new Promise((resolve) => outside.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => outside.close());
  const away = `http://127.0.0.1:${outside.address().port}/`;
  const { passed, log, shots } = await check({
    "/": `<link rel=stylesheet href=/site.css><h1 id=head>Shop</h1><img src=/absent.png><img src=${away}>
      <a href=#head>Up</a> <a href=#>Menu</a> <a href=mailto:a@example.com>Mail</a> <a href=${away}>Away</a>
      <a href=/absent hidden>Hidden</a> <a href=/absent download>Save</a> <a href=/export>Export</a>
      <a href=/tab target=_blank>Tab</a> <a href=/old#part onclick="return confirm('Go?')">Old</a>
      <a href="/leave?to=${away.replace("127.0.0.1", "localhost")}">Leave</a>
      <details><summary>More</summary><a href=/late style="position:absolute;left:-999px">Late</a></details>`,
    "/export": () => new Response("a,b", { headers: { "content-disposition": "attachment" } }),
    "/tab": "<a href=/a>A</a><script>alert('Hello')</script>",
    "/old": ({ redirect }) => redirect("/new"),
    "/leave": ({ url, redirect }) => redirect(url.searchParams.get("to")),
    "/new": `<a href=/b>B</a><script>(function poll() { fetch("/api/health"); setTimeout(poll, 300) })();
      new EventSource("/events")</script>`,
    "/events": () =>
      new Response(
        new ReadableStream({
          start: (out) => void setInterval(() => out.enqueue(new TextEncoder().encode(":\n\n")), 50),
        }),
        { headers: { "content-type": "text/event-stream" } },
      ),
    "/late": `<script>setTimeout(() => { document.body.innerHTML = "<a href=/c>C</a>" }, 400)</script>`,
    "/a": "<a href=/d>D</a> <a href=/ninth>Ninth</a>",
    "/b": "B",
    "/c": "C",
    "/d": "D",
  });
  expect(log).toContain("not opened: /ninth\nOpened 8 pages");
  expect(log).toContain("/export is a download");
  expect(shots.join(" ")).toBe("1-home.png 2-tab.png 3-old.png 4-late.png 5-a.png 6-b.png 7-c.png 8-d.png");
  expect([passed, visits]).toEqual([true, 0]);
});

test("fills forms with values that fit, and opens the links that they bring", async () => {
  const { passed, log } = await check({
    "/": async ({ html, data }) =>
      html(`<form method=post action=/notes>
        <input name=contactEmail required><input name=site type=url required><input name=action required minlength=20>
        <input name=short required maxlength=3><input name=ref required pattern="[A-Z]{2}-\\d{4}">
        <input name=n type=number required min=10 max=20 step=5><input name=day type=date required max=2001-01-01>
        <input name=at type=time required><input name=file type=file required accept="image/*">
        <select name=size required><option value="">Pick<option disabled>S<option>M</select>
        <input type=radio name=r value=x required><input type=radio name=r value=y>
        <label><input type=checkbox name=terms required hidden>Terms</label><textarea name=body required></textarea>
        <input name=trap style="display:none"><button>Add</button></form>
        ${(await data.get("note")) ? "<a href=/note>Note</a><form method=post action=/delete><button>Delete</button></form>" : ""}
        <form method=post action=/join><input name=code></form><form method=post action=/fourth><button>No</button></form>`),
    "POST /notes": async ({ request, data, redirect }) => {
      const { contactEmail, size, r, trap } = Object.fromEntries(await request.formData());
      if (`${contactEmail} ${size} ${r} ${trap}` !== "sample@example.com M x ") throw new Error("Unfit values");
      await data.put("note", "kept");
      return redirect("/");
    },
    "/note": async ({ html, data }) => ((await data.get("note")) ? html("A note") : html("Gone", 404)),
    "POST /delete": ({ data, redirect }) => data.delete("note").then(() => redirect("/")),
    "POST /join": ({ html }) => html("No group has that code. <a href=/help>Help</a> <a href=/terms>Terms</a>", 404),
    "/help": `<form method=post action=/ask><button>Ask</button></form>
      <form><input name=pin required pattern="(?=x)y"><button>Never</button></form>`,
    "POST /ask": ({ html }) => html("Say more", 422),
    "/terms": "Terms",
  });
  expect(log).toContain("Opened 4 pages and submitted 4 forms.");
  for (const path of ["/note", "/help", "/terms"])
    expect(log).toContain(`${path} opens by a click and by a direct load`);
  expect(log).toContain('The form "Never" at /help was not sent: pin: ');
  expect(passed).toBe(true);
});

test("goes behind a sign-in that a script draws, and stays signed in", async () => {
  const { passed, log } = await check({
    "/": `<form><input type=password required oninput="form.go.disabled = false"><button name=go disabled>Enter</button></form>
      <script>document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        fetch("/session", { method: "POST" }).then(() => {
          document.body.innerHTML = "<a href=/logout>Leave</a> <a href=/mine>Mine</a>";
        });
      }</script>`,
    "POST /session": () => new Response("", { headers: { "set-cookie": "user=1" } }),
    "/logout": () => new Response("Bye", { headers: { "set-cookie": "user=; Max-Age=0" } }),
    "/mine": ({ request, html }) => html("Mine", request.headers.has("cookie") ? 200 : 401),
  });
  expect([passed, log]).toEqual([true, expect.stringContaining("/mine opens by a click and by a direct load")]);
});

const form = (action) => `<form method=post action=${action}><input name=title><button>Save</button></form>`;
const boom = () => {
  throw new Error("The shelf is empty");
};

test.each(
  [
    [
      "a dead link",
      { "/": "<a href=/gone target=_blank>Gone</a>" },
      'page /gone, click on "Gone" at /: GET /gone answered 404',
    ],
    [
      "a link whose click is swallowed, after one that opens in place",
      {
        "/": `<a href=/help onclick="tip.showPopover(); return false">Help</a><p id=tip popover>Ask us</p>
          <a href=/cart onclick="return false">Cart</a>`,
        "/help": "Help",
        "/cart": "Cart",
      },
      'page /cart, click on "Cart" at /: the click did nothing',
    ],
    [
      "a client-side route that the server lacks",
      { "/": `<a href=/cart onclick="history.pushState(0, '', href); return false">Cart</a>` },
      "page /cart, direct load (linked from /): GET /cart answered 404",
    ],
    [
      "a hash route that throws only when loaded",
      { "/": `<a href=#/cart>Cart</a><script>if (location.hash) showCart()</script>` },
      "page /#/cart, direct load (linked from /): uncaught ReferenceError: showCart is not defined",
    ],
    [
      "a late rejection",
      { "/": `Hi<script>setTimeout(() => Promise.reject(new Error("Late")), 300)</script>` },
      "page /, direct load: uncaught Error: Late",
    ],
    [
      "a fetch that gets a 500",
      { "/": `Hi<script>fetch("/api/x")</script>`, "/api/x": boom },
      "page /, direct load: GET /api/x answered 500",
    ],
    [
      "no health route",
      { "/": "Hi", "/api/health": null },
      "page /api/health, health request: GET /api/health answered 404",
    ],
    [
      "a form for a missing route",
      { "/": form("/save") },
      'page /, submitting the form "Save": POST /save answered 404: the app has no such route',
    ],
    [
      "a script's form for a missing route",
      { "/": `<form onsubmit="fetch('/api/save', { method: 'PUT' }); return false"><button>Save</button></form>` },
      'page /, submitting the form "Save": PUT /api/save answered 404: the app has no such route',
    ],
    [
      "a form that leads to a missing page",
      { "/": form("/save"), "POST /save": ({ redirect }) => redirect("/thanks") },
      'page /, submitting the form "Save": GET /thanks answered 404',
    ],
    [
      "a redirect loop",
      { "/": ({ redirect }) => redirect("/") },
      "page /, direct load: GET / failed with net::ERR_TOO_MANY_REDIRECTS",
    ],
    [
      "a blank home page",
      { "/": "<title>Shop</title><p hidden>Hi</p><script>1</script>" },
      "page /, looking for text: the home page shows no text",
      { textMs: 300 },
    ],
    [
      "a script that never ends",
      { "/": "Hi<script>for (;;);</script>" },
      "page /, direct load: the page did not respond within 1s",
      { stepMs: 1000 },
    ],
    [
      "a Worker that never ends",
      {
        "/": () => {
          for (;;);
        },
      },
      "page /, direct load: the page did not respond within 1s",
      { stepMs: 1000 },
    ],
    [
      "a request that is never answered",
      { "/": () => new Promise((resolve) => setTimeout(resolve, 1e9)) },
      "page /, direct load: the page did not respond within 1s",
      { stepMs: 1000 },
    ],
  ].map(([name, routes, line, limits]) => ({ name, routes, line, limits })),
)("$name fails, and the card's first line says where", async ({ routes, line, limits }) => {
  const { passed, card, shots } = await check(routes, { limits });
  expect([passed, card.split("\n")[0]]).toEqual([false, `FAIL ${line}`]);
  if (!limits?.stepMs) expect(shots).toContain("failure.png");
});

test("a Worker's own error reaches the card, at its start or later", async () => {
  expect((await check({ "/": form("/save"), "POST /save": boom })).card).toMatch(/^FAIL .*500\n.*The shelf is empty/s);
  const { passed, card } = await check(
    {},
    { files: { "worker.js": 'throw new Error("No shelf"); export default {}' } },
  );
  expect([passed, card]).toEqual([false, expect.stringMatching(/^FAIL The app did not start.*No shelf/s)]);
});

test("an app that the machine holds back passes later, or gets no verdict", async () => {
  const stopWorkerd = (afterwards) => (line) => {
    if (line !== "✓ / shows text") return;
    const { pid } = treesOf([process.pid]).find(({ name }) => name === "workerd");
    process.kill(pid, "SIGSTOP");
    afterwards?.(pid);
  };
  const onLine = stopWorkerd((pid) => setTimeout(() => process.kill(pid, "SIGCONT"), 4000));
  expect(await check({ "/": "Hi" }, { limits: { stepMs: 3000 }, onLine })).toMatchObject({ passed: true });
  await expect(check({ "/": "Hi" }, { limits: { lostMs: 1000 }, onLine: stopWorkerd() })).rejects.toMatchObject({
    code: "machine_busy",
    exit: 4,
  });
});
