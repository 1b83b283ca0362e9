// As in the story, the outcome that the narration promises is required. With a keyboard, the tour waits for its visitor.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fault } from "../../../host/errors.ts";
import { makeFolder } from "../../../host/files/files.ts";
import type { Host } from "../../../host/host.ts";
import { findChromium, INSTALL_CHROMIUM } from "../../../host/processes/find-chromium.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import type { App, Change, ChangeList, Suggestions } from "../../../http/shapes.ts";
import { type SampleMachine, surprise } from "../sample-machine.ts";
import { requireSandbox } from "../story.ts";
import { FEEDBACK } from "./guest-book.ts";
import { installScript } from "./install.ts";
import { type Server, startServer } from "./server.ts";

const SLUG = "guest-book";
const PROJECT = `/projects/${SLUG}`;

type Keyboard = NodeJS.ReadStream | undefined;

function requirePrograms({ env }: Host): void {
  const lacking = (what: string, hint: string) => fault("demo_not_ready", `The tour needs ${what}.`, hint);
  if (!findChromium(env.PATH)) throw lacking("Chromium, for the app's browser check", INSTALL_CHROMIUM);
  if (!findProgram("npm", env.PATH)) throw lacking("npm, for the app's checks", "Install it with Node.js.");
}

/** What `look` finds, or nothing once Enter is pressed. Without a keyboard it does not wait. */
async function untilEnter<T>(machine: SampleMachine, keyboard: Keyboard, look: () => Promise<T | undefined>) {
  if (!keyboard) return undefined;
  let pressed = false;
  const press = (): void => {
    pressed = true;
  };
  keyboard.on("data", press);
  try {
    return (await machine.until(async () => (pressed || keyboard.readableEnded ? null : look()))) ?? undefined;
  } finally {
    keyboard.off("data", press);
  }
}

async function takeGoal(machine: SampleMachine, server: Server, keyboard: Keyboard): Promise<number> {
  machine.chapter(
    "Give it a goal",
    "The scripted model ranks a fixed list of goals. The dashboard offers the top four:",
  );
  const { suggestions } = await server.read<Suggestions>(`${PROJECT}/suggestions`);
  const [goal] = suggestions;
  if (!goal) throw surprise("the project has no suggestions.");
  machine.say(suggestions.map((each) => `  ${each}`).join("\n"));
  if (keyboard) {
    machine.say(`\nOpen ${server.link}`);
    machine.say("Choose Guest book, then a goal, then Start change. Or press Enter to send the first goal from here.");
  }
  const newest = async () => (await server.read<ChangeList>(`${PROJECT}/changes`)).changes[0];
  if (!(await untilEnter(machine, keyboard, newest))) {
    machine.say("");
    await machine.show(["--rig", SLUG, "change", goal, "--review", "--no-wait"]);
  }
  return (await machine.until(newest)).id;
}

/** What the visitor is asked at a stop, and the answer that Enter gives. */
function stopOf({ id, awaiting, tasks, feedback, previewUrl }: Change) {
  const approve = ["--approve", String(id)];
  if (awaiting === "plan") {
    const plan = tasks.map(({ key, title }) => `  ${key}  ${title}`).join("\n");
    return { title: "Approve the plan", text: `No agent runs until you do.\n${plan}`, answer: approve };
  }
  if (feedback.some(({ stage }) => stage === "landing"))
    return { title: "Approve the result", text: "The feedback was one more task, and it has passed.", answer: approve };
  const text = `Every task has passed, and nothing has landed on main. Try it at ${previewUrl ?? "its preview"}\nThen send feedback, such as "${FEEDBACK}".`;
  return { title: "Try the preview", text, answer: ["--amend", String(id), FEEDBACK] };
}

async function review(machine: SampleMachine, server: Server, change: Change, keyboard: Keyboard): Promise<void> {
  const { title, text, answer } = stopOf(change);
  machine.chapter(title, text);
  if (keyboard) machine.say("Do that in the dashboard, or press Enter to do it from here.");
  async function answered(): Promise<true | undefined> {
    const { awaiting, revision } = await server.read<Change>(`${PROJECT}/changes/${change.id}`);
    return !awaiting || revision !== change.revision || undefined;
  }
  if (!(await untilEnter(machine, keyboard, answered)) && !(await answered()))
    await machine.show(["--rig", SLUG, "change", ...answer, "--no-wait"]);
}

function follow(machine: SampleMachine, server: Server, id: number, keyboard: Keyboard): Promise<Change> {
  const told = new Map<string, string>();
  function tell(about: string, news: string): void {
    if (told.get(about) !== news) machine.say(news);
    told.set(about, news);
  }
  return machine.until(async () => {
    const change = await server.read<Change>(`${PROJECT}/changes/${id}`);
    const hasBegun = change.state !== "planning" && change.tasks.length > 0;
    if (hasBegun && !told.has("t1"))
      machine.chapter(
        "Watch the plan run",
        "t1 bootstraps the app. Then t2 and t3 run at once. t2 fails a check, and goes back to its agent with the reason.",
      );
    for (const { key, title, state, failure } of hasBegun ? change.tasks : []) {
      if (failure?.check) tell(`${key} failure`, `  ${key}  failed the check "${failure.check}"`);
      tell(key, `  ${key}  ${state.padEnd(9)}  ${title}`);
    }
    if (change.awaiting) await review(machine, server, change, keyboard);
    else if (change.state === "landing") tell("", "  All have landed on the change's branch, which now goes to main.");
    if (change.state !== "cancelled" || !keyboard) return change.endedAt ? change : undefined;
    tell("", "  The change is cancelled. Retry it in the dashboard, or press Ctrl-C to end the tour.");
    return undefined;
  });
}

async function goLive(machine: SampleMachine, server: Server, change: Change): Promise<App> {
  if (change.generation !== 1) throw surprise(`the change ${change.state}.\n${change.failure?.summary ?? ""}`);
  if (!change.tasks.some(({ submissions }) => submissions.some(({ failure }) => failure?.check === "unit")))
    throw surprise("no task failed its test.");
  const app = await machine.until(async () => {
    const read = await server.read<App>(`${PROJECT}/app`);
    const [release] = read.releases;
    if (release?.status === "failed") throw surprise(`the release failed.\n${release.failureReason}`);
    return read.generation === 1 ? read : undefined;
  });
  machine.chapter("Use the app", `The change landed on main as one submission. Generation 1 is live at ${app.url}`);
  return app;
}

export async function leadTour(machine: SampleMachine, host: Host, keyboard: Keyboard): Promise<object> {
  await requireSandbox(machine);
  requirePrograms(host);
  machine.say(`Slipway tour, in ${machine.root} (shown as …).`);
  machine.say("The agent and the model are scripted: whatever the goal, they build the same guest book.");
  machine.say("All else is real: the workspaces, the sandbox, the checks and the app.");
  const settings = installScript(join(machine.root, "script"), host.installation.entry);
  // On macOS the browser check has no loopback but the host's.
  writeFileSync(join(makeFolder(machine.home), "config.toml"), `${settings}\n[sandbox]\nhost_loopback = true\n`);
  machine.chapter("Create a project", "It starts as an empty repository.");
  await machine.show(["project", "create", "Guest book", "--slug", SLUG]);
  const server = await startServer(machine);
  const change = await follow(machine, server, await takeGoal(machine, server, keyboard), keyboard);
  const app = await goLive(machine, server, change);
  if (keyboard) machine.say("Look around. Press Enter to end the tour and remove its folder.");
  await untilEnter(machine, keyboard, async () => undefined);
  return { folder: machine.root, scripted: true, change, app };
}
