// Submits and waits. Submissions stay open only while the queue is paused, so a seed fixes what meets what.
import { audit } from "./audit.ts";
import { changesMain, readings } from "./model.ts";
import type { Refusal, SubmissionAnswer } from "./product.ts";
import { type Author, isOpen, type Submission, Violation, type World } from "./world.ts";

/** Outsiders keep main green, so only a force push excuses a hold. */
async function awaitEnd(world: World, submission: Submission): Promise<void> {
  const id = String(submission.answer.id);
  if (submission.answer.state !== "held") submission.answer = await world.must("wait", id);
  const { state, failure } = submission.answer;
  if (state === "held" && world.purged.length > 0 && failure?.hint.includes("`slipway resume`")) {
    await world.must("resume");
    submission.answer = await world.must("wait", id);
  }
  if (isOpen(submission)) throw new Violation("wrong answer", `#${id} stays ${submission.answer.state}.`);
}

async function settle(world: World, submissions: readonly Submission[]): Promise<void> {
  for (const submission of submissions.filter(isOpen)) await awaitEnd(world, submission);
  const broken = submissions.find(({ answer }) => answer.state === "error");
  if (broken) throw new Violation("wrong answer", `#${broken.answer.id} got no verdict.`);
  await audit(world, submissions);
}

/** One `land`. Gives the refusal or the failure card, if there is one yet. */
export async function submit(
  world: World,
  author: Author,
  flags: readonly string[] = [],
): Promise<Refusal | undefined> {
  const { model, submissions, isPaused } = world;
  const { item, version } = author;
  const waits = !isPaused && world.random.chance(0.8);
  const { data, error } = await world.slipway<SubmissionAnswer>(
    "land",
    item,
    ...flags,
    ...(waits ? [] : ["--no-wait"]),
  );
  if (error?.code === "nothing_to_land" && !changesMain(model, readings(model, version)[0])) return undefined;
  if (error) return error;
  const heads = new Map([...world.authors.values()].map((each) => [each.item, each.version.head]));
  const submission = { version, heads, isAgain: flags.includes("--again"), answer: data };
  if (!submissions.some(({ answer }) => answer.id === data.id)) submissions.push(submission);
  if (!isPaused || !isOpen(submission)) await settle(world, [submission]);
  return submission.answer.failure ?? undefined;
}

export async function withdraw(world: World, submission: Submission): Promise<void> {
  const id = String(submission.answer.id);
  const { data } = await world.slipway<SubmissionAnswer>("withdraw", id);
  // It may have failed already, with the one that it waited for.
  submission.answer = data ?? (await world.must("wait", id));
  if (submission.answer.state === "landed") throw new Violation("wrong answer", `#${id} landed during a pause.`);
}

export async function pause(world: World): Promise<void> {
  await world.must("pause");
  world.isPaused = true;
}

/** Gives the submissions that were open. */
export async function resume(world: World): Promise<Submission[]> {
  const open = world.submissions.filter(isOpen);
  await world.must("resume");
  world.isPaused = false;
  await settle(world, open);
  if (open.length > 1) world.count("queues of several");
  return open;
}
