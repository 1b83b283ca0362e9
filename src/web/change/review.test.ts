import { expect, test } from "vitest";
import { scripted } from "../../../test/changes.ts";
import { openDashboard } from "../../../test/dashboard.ts";
import { serve } from "../../../test/server.ts";
import { createWorld } from "../../../test/world.ts";
import { insertCall, updateCall } from "../../store/apps/calls.ts";
import { failRelease } from "../../store/apps/releases.ts";

test("an answer counts only for what the page showed, and a change's page follows it to the end", async () => {
  const world = createWorld();
  await world.ok(world.root, "project", "create", "Notes");
  scripted(world);
  const server = await serve(world);
  const address = `${server.url}/#token=${server.token}`;
  const { page, textOf, button, link, panel, field, inspect } = await openDashboard(world, address);
  const main = page.getByRole("main");
  const elsewhere = (...args) => world.json(world.root, "--rig", "notes", "change", ...args);

  await link("Notes").first().click();
  await field("What should it be?").fill("Write it down");
  await page.getByLabel("Review the plan and the result").check();
  expect(await page.getByLabel("Land by a request").count()).toBe(0);
  await button("Start change").click();
  await field("Feedback").fill("Fewer <b>tasks</b>");
  await link("Overview").click();
  await textOf(panel("To review")).toContain("Change #1 Do the work plan to review notes");
  await expect.poll(() => page.title()).toBe("(1) Overview · Slipway");
  await inspect("to-review");
  await link("notes").first().click();
  await textOf(panel("Needs you")).toBe("Needs you 1 Change #1 Do the work plan to review");
  await link("Change #1 Do the work").click();
  await page.reload();
  expect(await field("Feedback").inputValue()).toBe("Fewer <b>tasks</b>");
  await button("Send feedback").click();
  await textOf(panel("Rounds")).toMatch(/1\. Feedback on the plan.*Fewer <b>tasks<\/b>/);
  await expect.poll(async () => (await server.api("GET", "/v1/rigs/notes/changes/1")).data.revision).toBe(2);
  await page.reload();
  await button("Approve the plan").waitFor();

  // The plan is replaced while the page hears nothing.
  await page.route(/changes\/1$/, (route) => route.abort());
  await elsewhere("--amend", "1", "Another way");
  await button("Approve the plan").click();
  await textOf(page.getByRole("alert")).toContain("Nothing was approved");
  await page.unrouteAll();
  await textOf(panel("Review")).toContain("The plan has changed since you opened this page");
  await inspect("plan-revised");
  await button("Review the new plan").click();
  await field("Feedback").fill("Half a thought");
  await button("Approve the plan").click();
  await button("Approve anyway").click();

  await textOf(panel("Diff")).toContain("t1.txt");
  await button("Approve and land").waitFor();
  const waiting = (await server.api("GET", "/v1/rigs/notes/changes/1")).data;
  await panel("Plan").getByRole("button", { name: "Step t1" }).click();
  await textOf(panel("Review")).toContain("The diff below is only that of t1");
  await elsewhere("--approve", "1");
  await textOf(main).toContain("Feedback that you have not sent Half a thought");
  await textOf(main).toMatch(/Generation 1 placeholder.*It has landed, but is not live.*has no code/);
  const host = world.host();
  updateCall(host, insertCall(host, { changeId: 1, taskId: null }).id, {
    tokens: { input: 12_400, cached: 9000, output: 310 },
    cost: { amount: 0.42, currency: "USD" },
  });
  await textOf(panel("Plan")).toMatch(/12,400 tokens in.*0\.42 USD/);
  failRelease(host, 1, "The Worker did not start.\nError: <no config>");
  await textOf(page.getByRole("alert")).toMatch(/The release of generation 1 failed.*Error: <no config>/);
  await inspect("release-failed");
  await button("Discard it").click();

  await world.ok(world.root, "--rig", "notes", "revert", "2");
  await textOf(main).toMatch(/^Do the work rolled back.*A revert has taken this work out of main, as generation 2/);
  await link("Notes").first().click();
  await textOf(panel("Generations")).toMatch(/^Generations 2 /);
  expect(await panel("Generations").getByRole("button").count()).toBe(0);

  await world.ok(world.root, "project", "archive", "notes", "--force");
  await page.goBack();
  await textOf(main).toMatch(/Archived The app is stopped.*deleted on .*\d/);
  await inspect("archived-change");
  await button("Restore").click();
  await expect.poll(() => main.innerText()).not.toContain("Archived");

  // States that are slow to reach come from the stop above, with other fields.
  let fields = { awaiting: "plan", revision: 1, preview: null };
  await page.route("**/v1/**/changes/1", (route) => route.fulfill({ json: { data: { ...waiting, ...fields } } }));
  await page.reload();
  await button("Approve the plan").waitFor();
  fields = { preview: { status: "failed", failureReason: "No <b>bundle</b>" } };
  await button("Review the new result").click();
  await textOf(panel("Review")).toContain("It has no preview: No <b>bundle</b>");
  await field("Feedback").fill("For my eyes only");
  const request = { number: 7, url: "javascript:void 0", state: "merged", waitingFor: null };
  fields = { state: "landed", awaiting: null, endedAt: waiting.createdAt, request };
  await page.reload();
  await textOf(main).toMatch(/It was merged on the forge.*no release.*For my eyes only/);
  expect(await link("Request 7").count()).toBe(0);

  await button("Sign out").click();
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual([]);
});
