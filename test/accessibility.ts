import axe from "axe-core";

/** What axe finds wrong with a page of Playwright or Puppeteer, a line for each element. */
export async function violationsOn(page, options = {}) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${axe.source}; null`);
  return page.evaluate(async (given) => {
    const { violations } = await window.axe.run({ ...given, resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  }, options);
}
