import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openDashboard } from "../../../../test/dashboard.ts";
import { createWorld, ENTRY } from "../../../../test/world.ts";

/** `slipway demo --tour` in a real terminal, in a tmux server of the test's own. */
function startTour(world) {
  const temporary = join(world.root, "tmp");
  const status = join(world.root, "status");
  mkdirSync(temporary);
  const options = { env: { ...world.env, TMPDIR: temporary }, cwd: world.root, encoding: "utf8" };
  const tmux = (...args) => execFileSync("tmux", ["-f", "/dev/null", "-S", join(world.root, "tmux"), ...args], options);
  const command = `'${process.execPath}' '${ENTRY}' demo --tour; echo $? > '${status}'; cat`;
  tmux("new-session", "-d", "-x", "200", "-y", "100", command);
  const left = () => readdirSync(temporary);
  onTestFinished(async () => {
    tmux("kill-server");
    while (left().some((name) => name.startsWith("slipway-demo-"))) await new Promise((done) => setTimeout(done, 100));
  });
  return {
    left,
    screen: () => tmux("capture-pane", "-p"),
    enter: () => tmux("send-keys", "Enter"),
    exit: () => existsSync(status) && readFileSync(status, "utf8").trim(),
  };
}

test("in the tour's dashboard, a plan is approved, a preview tried, feedback sent, and the app goes live", async () => {
  const world = createWorld();
  const tour = startTour(world);
  await expect.poll(tour.screen).toContain("press Enter to send");
  expect(tour.screen()).toContain("The agent and the model are scripted");
  const address = /Open (\S+)/.exec(tour.screen())[1];
  const { page, textOf, button, link, panel, field, inspect } = await openDashboard(world, address);
  const node = (title) => panel("Plan").getByRole("button", { name: title });
  const open = async (name) => (await Promise.all([page.context().waitForEvent("page"), link(name).click()]))[0];
  async function sign(book, note) {
    await book.getByLabel("Your note").fill(note);
    await book.getByRole("button", { name: "Sign the book" }).click();
    await textOf(book.getByRole("list")).toBe(note);
  }

  await link("Guest book").first().click();
  const pills = page.getByRole("list", { name: "Suggestions" }).getByRole("button");
  await expect.poll(() => pills.count()).toBe(4);
  await textOf(page.getByRole("main")).toContain("The agent and the model are scripted");
  const goal = field("What should it be?");
  await goal.fill("A book of my own");
  await pills.nth(1).click();
  await pills.first().press("Enter");
  await inspect("goal");
  await button("Back to yours: A book of my own").click();
  expect(await goal.inputValue()).toBe("A book of my own");
  await pills.first().press("Enter");
  expect(await goal.inputValue()).toBe("Build a guestbook that visitors can sign");
  await page.keyboard.press("Control+Enter");

  const stage = (number) => page.getByRole("list", { name: `Stage ${number}` }).getByRole("button");
  await textOf(stage(1)).toContain("t1 · implement Bootstrap the app");
  expect(await stage(2).locator("strong").allInnerTexts()).toEqual([
    "Let visitors leave notes",
    "Add a style and an About page",
  ]);
  await expect.poll(() => panel("Plan").locator("path[d^=M]").count()).toBe(4);
  await textOf(panel("Review")).toContain("Review the plan No agent has run yet");
  await textOf(page.getByRole("list", { name: "Tasks" })).toContain("t2 Let visitors leave notes Needs t1 Add a form");
  await expect.poll(() => page.title()).toBe("(1) plan to review: A guest book · Slipway");
  await inspect("plan-to-review");
  await button("Approve the plan").press("Enter");

  // Both are under way in one look at the page, which was never reloaded.
  const underWay = /working|checking|repairing/;
  await expect.poll(() => stage(2).filter({ hasText: underWay }).count()).toBe(2);
  await textOf(node("Add a style")).toContain("landed");
  await textOf(node("Let visitors leave notes")).toContain("landed after 1 repair");

  await textOf(panel("Review")).toContain("Review the result");
  await textOf(page.getByRole("list", { name: "Tasks" })).toMatch(/t1 Bootstrap the app Passed .*browser/);
  await textOf(panel("Diff")).toContain("src/notes.js");
  const preview = await open("Open preview");
  await sign(preview, "Only a trial");
  await preview.close();
  await field("Feedback").fill("Say how many notes there are");
  await inspect("result-to-review");
  await field("Feedback").press("Control+Enter");
  await textOf(panel("Rounds")).toMatch(/1\. Feedback on the result.*Say how many notes there are/);
  await textOf(node("Act on the reviewer")).toContain("landed");
  await button("Approve and land").waitFor();
  await textOf(panel("Diff")).toContain("Notes so far");
  const amended = await open("Open preview");
  await textOf(amended.getByRole("main")).toContain("Notes so far");
  await amended.close();
  await expect.poll(tour.screen).toContain("Approve the result");
  await button("Approve and land").click();
  await textOf(page.getByRole("status", { name: "Release" })).toBe("Generation 1 live");
  await inspect("change-landed");

  await textOf(node("Land on main")).toContain("landed generation 1");
  await textOf(panel("Diff")).toMatch(/public\/about\.html.*src\/notes\.js/);
  await node("Let visitors leave notes").press("Space");
  await textOf(page.getByRole("log")).toMatch(/scripted agent.*wrote test\/notes\.test\.js.*Escaping it/);
  const task = panel("t2: Let visitors leave notes");
  await task.getByText("The check “unit”").click();
  await textOf(task).toMatch(/passed.*unit ?: failed.*a note stays text/);
  await textOf(panel("Diff")).toContain('+const asText = (text) => text.replaceAll("&", "&amp;")');
  expect(await panel("Diff").innerText()).not.toContain("about.html");

  const app = await open("Open app");
  await textOf(app.getByRole("main")).toContain("Notes so far: 0");
  await sign(app, "<i>Lovely</i>");
  await app.close();

  await link("Guest book").first().click();
  await textOf(panel("Changes")).toMatch(/#1 A guest book landed.*4 tasks · generation 1/);
  await textOf(panel("Releases")).toBe("Releases Generation 1 deployed");
  await field("What should change?").fill("Add a dark theme");
  await button("Start change").click();
  await textOf(page.getByRole("alert")).toContain("The tour's script has one plan");

  expect(tour.screen()).toMatch(
    /Approve the plan[\s\S]*t2 +failed the check "unit"[\s\S]*Try it at http[\s\S]*Generation 1 is live at http:\/\/guest-book\.localhost/,
  );
  await page.goto(page.url().replace(/\d+$/, "1"));
  await link("Open app").waitFor();
  const { origin } = new URL(page.url());
  const authorization = `Bearer ${/#token=(\w+)/.exec(address)[1]}`;
  await fetch(`${origin}/v1/projects/guest-book?force=true`, { method: "DELETE", headers: { authorization } });
  await button("Restore").waitFor();
  expect(await page.getByRole("main").innerText()).not.toMatch(/Open app|Generation 1\s+live/);
  tour.enter();
  await expect.poll(tour.exit).toBe("0");
  expect(tour.left()).toEqual([]);
}, 400_000);
