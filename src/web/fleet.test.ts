import { expect, test } from "vitest";
import { openDashboard } from "../../test/dashboard.ts";
import { signals } from "../../test/gates.ts";
import { serve } from "../../test/server.ts";
import { check } from "../../test/trials.ts";
import { createWorld, ENTRY } from "../../test/world.ts";

const AREAS = ["api", "web", "docs", "db"];
/** Writes one file and commits it. With a third argument it submits too. */
const AGENT = `echo "$2" > "$1" && git add -A && git commit -qm "Write $1" &&
  if [ -n "$3" ]; then '${process.execPath}' '${ENTRY}' land --no-wait; fi`;

test("a person steers a fleet of scripted agents with every control", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 5\n[workspaces]\nspares = 0\n");
  const checks = AREAS.map((area) => check(area, `. ./${area}/test`, { needs: [], inputs: `${area}/**` }));
  const shop = await world.rig("shop", {
    ...Object.fromEntries(AREAS.map((area) => [`${area}/test`, "true\n"])),
    "slipway.toml": `${checks.join("")}[landing]\napproval = ["db/*.sql"]\n`,
  });
  let agents = 0;
  async function agent(item, file, text, { submits = true, from = [] } = {}) {
    const command = ["sh", "-c", AGENT, "agent", file, text, submits ? "submit" : ""];
    const name = `agent-${(agents++ % 6) + 1}`;
    const ran = await world.run(shop.path, ["start", item, "--agent", name, ...from, "--", ...command]);
    expect(ran.exit, ran.stderr).toBe(0);
  }
  const statusOf = async (item) =>
    (await world.ok(shop.path, "status")).submissions.findLast((one) => one.item === item);
  await agent("welcome", "docs/welcome.md", "Welcome");
  await world.ok(shop.path, "wait", 1);
  for (let n = 1; n <= 15; n++) await agent(`draft-${n}`, `docs/draft-${n}.md`, "To do", { submits: false });

  const server = await serve(world);
  const address = `${server.url}/#token=${server.token}`;
  const { page, textOf, inspect, button, link, panel } = await openDashboard(world, address);
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  const outcome = page.getByRole("status", { name: "Outcome" });
  const row = (name, item) =>
    panel(name)
      .getByRole("listitem")
      .filter({ hasText: new RegExp(`^(#\\d+ )?${item}`) });
  await link("shop").first().click();

  // Pause, by keyboard. The agents go on submitting.
  await button("Pause").press("Enter");
  await textOf(page.locator("button:focus")).toBe("Resume");
  await agent("add-orders-table", "db/orders.sql", "CREATE TABLE orders (id INTEGER);");
  await agent("fix-typos", "docs/test", "echo 'Error: 3 dead links'; false");
  await agent("rate-limits", "api/test", outside.waitFor("go"));
  await agent("paging", "api/test", ": paging");
  await agent("dark-mode", "web/test", outside.waitFor("go"));
  await agent("dark-icons", "web/icons.css", "svg {}", { from: ["--from", "dark-mode"] });
  await agent("hotfix", "docs/notice.md", "<b>Closed</b> today");
  await agent("wrong-turn", "docs/wrong.md", "No");
  await button("Show 3 more").click();
  await textOf(row("Waiting", "hotfix")).toMatch(/paused .*The queue is paused/);
  await textOf(row("Waiting", "dark-icons")).toContain("stacked on dark-mode");

  // Priority, from a row and from the submission's page.
  await button("Put first #8 hotfix").click();
  await textOf(panel("Waiting").getByRole("listitem").first()).toMatch(/^#8 hotfix paused high priority/);
  await link("#9 wrong-turn").click();
  await textOf(main).toMatch(/wrong-turn paused .* The queue is paused .* no check is running for it/);
  await button("Low").click();
  await expect.poll(() => button("Low").getAttribute("aria-pressed")).toBe("true");
  expect([(await statusOf("hotfix")).priority, (await statusOf("wrong-turn")).priority]).toEqual(["high", "low"]);

  // Withdraw.
  await button("Withdraw #9 wrong-turn").click();
  await dialog.getByRole("button", { name: "Withdraw" }).click();
  await textOf(main).toContain("wrong-turn withdrawn");

  // Resume: the hotfix lands first, and each of the others says where it is and why.
  await page.goBack();
  await button("Resume").click();
  await textOf(panel("Just ended")).toMatch(/hotfix landed .* generation 2/);
  await textOf(panel("Needs you")).toMatch(/add-orders-table needs approval .* db\/orders\.sql, .* fix-typos failed/);
  await textOf(panel("Running")).toMatch(/Lane of api #4 rate-limits testing .* Lane of web #6 dark-mode testing/);
  await textOf(row("Waiting", "paging")).toMatch(/waiting .*It conflicts with "rate-limits" \(#4\) in api\/test/);
  expect(await row("Waiting", "paging").getByRole("link", { name: "#4" }).getAttribute("href")).toBe("#/rigs/shop/4");
  expect((await panel("Waiting").boundingBox()).y).toBeLessThan(page.viewportSize().height / 2);
  await inspect("rig");

  // Approve, after a look at the diff.
  await button("Approve #2 add-orders-table").click();
  await dialog.getByRole("link", { name: "Read its diff" }).click();
  await textOf(panel("Diff")).toContain("+CREATE TABLE orders");
  await inspect("approval");
  await button("Approve #2 add-orders-table").click();
  await textOf(main).toMatch(/add-orders-table landed .* Approved by Test/);

  // Land, from the list of workspaces, in which a stack stays together.
  outside.raise("go");
  await link("shop").first().click();
  await textOf(row("Needs you", "paging")).toMatch(/conflict .*It conflicts with main in api\/test/);
  await link("Workspaces").click();
  await textOf(panel("Workspaces")).toMatch(/dark-mode #6 landed .* dark-icons .* 1–24 of 24/);
  await inspect("workspaces");
  await page.getByRole("searchbox").fill("DRAFT-7");
  await textOf(panel("Workspaces")).toContain("1–1 of 1");
  await button("Land draft-7").click();
  await dialog.getByRole("radio", { name: "Low" }).check();
  await inspect("land");
  await page.keyboard.press("Enter");
  await textOf(outcome).toContain("Submitted #10 draft-7.");
  await textOf(row("Workspaces", "draft-7")).toContain("#10 landed");
  expect((await statusOf("draft-7")).priority).toBe("low");

  // A failure shows its work, and once it is mended asks for nothing.
  await page.goto(`${server.url}/#/rigs/shop/3`);
  await textOf(page.getByRole("alert")).toMatch(/The check “docs” failed.*3 dead links.*Fix it/);
  await textOf(panel("Commits")).toContain("Write docs/test Test");
  await textOf(panel("Diff")).toMatch(/1 file .* docs\/test .* \+echo 'Error: 3 dead links'/);
  await inspect("failure");
  await world.run(shop.path, [
    "exec",
    "fix-typos",
    "--",
    "sh",
    "-c",
    AGENT,
    "agent",
    "docs/test",
    ": mended",
    "submit",
  ]);
  await textOf(main).toContain("Mended: it landed as #11");
  expect(await main.innerText()).not.toContain("Fix it");
  expect((await world.run(shop.path, ["log", 3])).stdout).toContain("has landed since, as submission 11");

  // Approve, from a row.
  await agent("add-index", "db/index.sql", "CREATE INDEX byId ON orders (id);");
  await link("shop").first().click();
  await button("Approve #12 add-index").click();
  await dialog.getByRole("button", { name: "Approve" }).click();
  await textOf(panel("Just ended")).toContain("#12 add-index landed");

  // Revert. Each then points at the other.
  await page.goto(`${server.url}/#/rigs/shop/8`);
  await button("Revert #8 hotfix").click();
  await button("Submit the revert").click();
  await textOf(main).toMatch(/^#13 \S+ landed .* Reverts #8/);
  await link("#8").click();
  await textOf(main).toContain("Reverted by #13");
  expect(world.git(shop.canonical, "ls-tree", "-r", "--name-only", "main")).not.toContain("notice.md");

  // The stats and the overview agree with the command line.
  await page.goto(`${server.url}/#/rigs/shop/stats`);
  const { landed, failed } = await world.ok(shop.path, "stats");
  await textOf(main).toContain(`Landed ${landed} Failed ${failed} Conflicts 1`);
  await textOf(panel("Slowest checks")).toMatch(/(api|web) median/);
  await link("Overview").click();
  const newest = (await world.ok(shop.path, "status")).submissions.slice(-10).reverse();
  await expect
    .poll(() => panel("Latest submissions").locator(".name").allInnerTexts())
    .toEqual(newest.map(({ id, item }) => `#${id} ${item}`));
  await inspect("overview");
});
