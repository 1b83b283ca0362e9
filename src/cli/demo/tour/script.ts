// `slipway demo-script`: the tour's agent and model, which give the same answers every time. In the sandbox there is no
// Slipway home and no database, so it bypasses the other commands.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Plan } from "../../../changes/planning/plan.ts";
import { EXIT, type ExitCode, explain, refusal } from "../../../host/errors.ts";
import { makeFolder } from "../../../host/files/files.ts";
import type { Environment } from "../../../host/host.ts";
import { COUNTED_NOTES, ESCAPED_NOTES, type Files, LOOK, NOTES, SKELETON } from "./guest-book.ts";

/** Each turn takes this long, so that a person can watch it. */
const TURN_MS = 1500;

const PLAN: Plan = {
  title: "A guest book",
  tasks: [
    {
      key: "t1",
      title: "Bootstrap the app",
      kind: "implement",
      objective: "Set up the Worker, a home page, the health route and the scripts that the checks run.",
      dependsOn: [],
    },
    {
      key: "t2",
      title: "Let visitors leave notes",
      kind: "implement",
      objective: "Add a form that stores a note, list the notes on the home page, and test that a note stays text.",
      dependsOn: ["t1"],
    },
    {
      key: "t3",
      title: "Add a style and an About page",
      kind: "implement",
      objective: "Write a warm style sheet and a static About page, and link to it from the header.",
      dependsOn: ["t1"],
    },
  ],
};

const TURNS: Readonly<Record<string, { readonly says: string; readonly files: Files }>> = {
  "implement t1": { says: "The repository is empty, so the app comes first.", files: SKELETON },
  "implement t2": { says: "Storing notes, and listing them on the home page.", files: NOTES },
  "repair t2": { says: "The test is right: a note went into the page as markup. Escaping it.", files: ESCAPED_NOTES },
  "implement t3": { says: "Styling the pages, and adding About.", files: LOOK },
  "implement feedback": { says: "Whatever the feedback, this script counts the notes.", files: COUNTED_NOTES },
};

/** A task must change a file, or the change fails. */
const laterFeedback = (task: string) => ({
  says: "This script has one answer to feedback, and has given it.",
  files: { [`${task}.md`]: "A real agent would have acted on this round of feedback.\n" },
});

const offScript = (what: string) =>
  refusal("off_script", `The tour's script ${what}.`, "For goals of your own, set a real agent: see docs/agents.md.");

/** The list's own order, but for the goal that the script can build. */
function rank(prompt: string): number[] {
  const candidates = [...prompt.matchAll(/^(\d+)\. (.+)$/gm)];
  const fitting = candidates.filter(([line]) => /guest ?book/i.test(line));
  return [...new Set([...fitting, ...candidates])].map(([, position]) => Number(position));
}

interface Call {
  readonly env: Environment;
  readonly cwd: string;
  readonly stdin: NodeJS.ReadableStream;
  readonly stdout: NodeJS.WritableStream;
  readonly stderr: NodeJS.WritableStream;
}

async function play({ env: { SLIPWAY_ROLE: role, SLIPWAY_TASK: task }, cwd, stdin, stdout }: Call): Promise<void> {
  const say = (line: string): void => void stdout.write(`${line}\n`);
  if (!role) throw refusal("usage", "Only the tour runs this command.", "Run `slipway demo --tour`.");
  const prompt = await text(stdin);
  if (role === "rank") return say(JSON.stringify({ ranking: rank(prompt) }));
  if (role === "plan") {
    if (/^- package\.json$/m.test(prompt)) throw offScript("has one plan, for a project with no app yet");
    return say(JSON.stringify(PLAN));
  }
  const turn = TURNS[`${role} ${task}`] ?? (task?.startsWith("feedback") && laterFeedback(task));
  if (!turn) throw offScript(`has no turn to ${role} ${task}`);
  say(`[scripted agent, no model] ${turn.says}`);
  const files = Object.entries(turn.files);
  for (const [name, content] of files) {
    await sleep(TURN_MS / files.length);
    makeFolder(dirname(join(cwd, name)));
    writeFileSync(join(cwd, name), content);
    say(`  wrote ${name}`);
  }
}

export async function runScript(call: Call): Promise<ExitCode> {
  try {
    await play(call);
    return EXIT.done;
  } catch (thrown) {
    const { message, hint, exit } = explain(thrown);
    call.stderr.write(`${message} ${hint}\n`);
    return exit;
  }
}
