import type { Locator } from "playwright-core";
import { ignore } from "../../../host/debug.ts";
import { SECOND } from "../../../host/values/duration.ts";
import { type Form, firstValid, keepInTab, objectionTo, readField, submitByScript, tick } from "./in-page.ts";
import { type Field, sampleFile, samplesFor } from "./samples.ts";
import type { Tab } from "./tab.ts";

const FIELDS = "input:not([type=hidden], [type=submit], [type=image], [type=button], [type=reset]), select, textarea";
const BUTTONS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
const FIELD_LIMIT = 60;
const SOON = { timeout: 3 * SECOND };

/** Playwright gives up by the wall clock, so what ran out of time on a busy machine is tried again. */
async function patiently<T>({ clock }: Tab, action: () => Promise<T>): Promise<T> {
  const began = clock();
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if ((error as Error).name !== "TimeoutError" || clock() - began > SOON.timeout / 2) throw error;
    }
  }
}

async function fill(control: Locator, field: Field): Promise<void> {
  if (field.type === "checkbox" || field.type === "radio") return control.evaluate(tick, undefined, SOON);
  if (field.type === "file") return control.setInputFiles(sampleFile(field), SOON);
  if (field.type.startsWith("select")) {
    const value = field.options.find((option) => option !== "" && (field.value === "" || option === field.value));
    if (value) await control.selectOption({ value }, SOON);
    return;
  }
  const sample = await control.evaluate(firstValid, samplesFor(field, Date.now()), SOON);
  if (sample !== undefined && sample !== field.value) await control.fill(sample, SOON);
}

/** Reads each field only when its turn comes, since one answer may reveal or enable the next. */
async function fillAll(tab: Tab, form: Locator): Promise<void> {
  const controls = form.locator(FIELDS);
  const radioGroups = new Set<string>();
  for (let index = 0; index < Math.min(await controls.count(), FIELD_LIMIT); index++) {
    const field = await patiently(tab, () => controls.nth(index).evaluate(readField, undefined, SOON));
    if (!field || (field.type === "radio" && radioGroups.has(field.name))) continue;
    if (field.type === "radio") radioGroups.add(field.name);
    await patiently(tab, () => fill(controls.nth(index), field));
  }
}

/** Fills a form of the open page and submits it. Gives the reason when it could not be sent, which is no failure. */
export async function submitForm(tab: Tab, { index, action }: Form): Promise<string | undefined> {
  const form = tab.page.locator("form").nth(index);
  tab.traffic.formPath = new URL(action).pathname;
  try {
    // A form may send or remove itself as soon as a field changes.
    const objection = await fillAll(tab, form)
      .then(() => patiently(tab, () => form.evaluate(keepInTab, undefined, SOON)))
      .then(() => tab.untilQuiet())
      .then(() => patiently(tab, () => form.evaluate(objectionTo, undefined, SOON)))
      .catch(ignore("the form could not be filled", "it changed while it was being filled"));
    if (objection) return await tab.untilQuiet().then(() => objection);
    const buttons = form.locator(BUTTONS).filter({ visible: true });
    if ((await buttons.count()) === 0) await form.evaluate(submitByScript).then(tab.untilQuiet);
    else if (await buttons.first().isDisabled()) return "its button stayed disabled";
    else await tab.click(buttons.first());
    return undefined;
  } finally {
    tab.traffic.formPath = undefined;
  }
}
