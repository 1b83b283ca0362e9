// Where a person answers a change: Approve, or feedback.
import { useRef, useState } from "preact/hooks";
import { failedFeedback } from "../../changes/feedback/view.ts";
import type { Change } from "../../http/shapes.ts";
import { ask } from "../controls/question.tsx";
import { say } from "../controls/toast.tsx";
import { count, short, someOf } from "../format.ts";
import { call } from "../live/api.ts";
import { changePath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { ErrorNotice, Notice } from "../parts/notice.tsx";
import { OutsideLink } from "../parts/outside-link.tsx";
import { needsApproval } from "../rig/state.ts";
import { isOnForge } from "./state.ts";
import { fits, TextBox, useDraft } from "./text-box.tsx";

const WORDS = {
  plan: {
    noun: "plan",
    approve: "Approve the plan",
    approved: "The plan is approved, and its agents start.",
    placeholder: "What should be different? The planner gets this, and plans again.",
    sent: "The planner has your feedback.",
  },
  landing: {
    noun: "result",
    approve: "Approve and land",
    approved: "The result is approved, and goes on to land.",
    placeholder: "What should be different? An agent gets this as one more task.",
    sent: "Your feedback is now a task.",
  },
};

const PREVIEW = {
  building: "The preview is being built.",
  ready: "The preview has a throwaway copy of the live app's data.",
  failed: "It has no preview:",
};

/** The server's refusals of an answer that came too late. */
const OVERTAKEN = ["change_revised", "change_not_waiting", "already_ended"];

interface Props {
  readonly change: Change;
  /** The key of the task that the page shows instead of the whole. */
  readonly part: string | undefined;
}

function Question({ change, part }: Props) {
  const { awaiting, tasks, head, target, submission, preview, request } = change;
  if (!awaiting) return <p>It waits for {request?.waitingFor}.</p>;
  if (awaiting === "plan") return <p>No agent has run yet. Read the {count(tasks.length, "task")} below.</p>;
  const failure = failedFeedback(change)?.failure;
  return (
    <>
      {failure && <p class="wrong">Your feedback could not be carried out. {failure.summary.split("\n")[0]}</p>}
      <p>
        {failure ? "This is the result without it." : "The work has passed its checks."} Approving lands the whole
        change, <code>{short(head ?? "")}</code>, on {target}.
      </p>
      {part && (
        <p>
          <strong>The diff below is only that of {part}.</strong> Choose “Land on {target}” in the plan for the whole.
        </p>
      )}
      {submission && needsApproval(submission) && (
        <p>It changes {someOf(submission.failure?.paths ?? [])}, which the policy marks for approval.</p>
      )}
      {preview && <p class={preview.status === "failed" ? "wrong" : "quiet"}>{PREVIEW[preview.status]}</p>}
      {preview?.failureReason && <pre>{preview.failureReason}</pre>}
    </>
  );
}

const Unsent = ({ text, onDiscard }: { text: string; onDiscard: () => void }) => (
  <Notice
    tone="idle"
    title="Feedback that you have not sent"
    action={
      <button type="button" class="button" onClick={onDiscard}>
        Discard it
      </button>
    }
  >
    <p class="typed">{text}</p>
  </Notice>
);

/** The page follows the change, so what it shows may no longer be what its reader read. */
function useSeen({ awaiting, revision }: Change) {
  const seen = useRef({ awaiting, revision });
  const [, render] = useState({});
  const wasWaiting = useRef(false);
  // A tab that was hidden or cut off goes straight from the plan to the result, under a click meant for the plan.
  if (awaiting && awaiting !== seen.current.awaiting)
    seen.current = { awaiting, revision: wasWaiting.current ? seen.current.revision : revision };
  wasWaiting.current = awaiting !== null;
  function expect(next: number): void {
    seen.current = { awaiting, revision: next };
    render({});
  }
  return { isRevised: awaiting !== null && revision > seen.current.revision, expect };
}

export function Review({ rig, change, part }: Props & { rig: string }) {
  const { id, awaiting, revision, preview, previewUrl, request, createdAt } = change;
  const box = useRef<HTMLTextAreaElement>(null);
  const [feedback, setFeedback] = useDraft(`feedback:${rig}:${id}:${createdAt}`);
  const { busy, error, run, clearError } = useAction();
  const { isRevised, expect } = useSeen(change);
  const words = WORDS[awaiting ?? "landing"];

  async function answer(action: string, body?: object): Promise<void> {
    await call(`${changePath(rig, id)}/${action}`, { method: "POST", body: { ...body, revision } });
    expect(revision + 1);
    // The button is about to go.
    document.querySelector("main")?.focus({ preventScroll: true });
  }
  const approve = () => answer("approve").then(() => words.approved);
  function onApprove(): void {
    if (feedback.trim() === "") return void run(async () => say({ tone: "good", message: await approve() }));
    const body = <p>You have typed feedback, and no agent will get it. Its text stays on this page.</p>;
    ask({ title: "Approve without your feedback?", confirm: "Approve anyway", body, act: approve });
  }
  async function send(): Promise<void> {
    if (!fits(feedback)) return box.current?.focus();
    await answer("amend", { feedback });
    setFeedback("");
    say({ tone: "good", message: words.sent });
  }
  function submit(event: Event): void {
    event.preventDefault();
    void run(send);
  }
  function write(text: string): void {
    setFeedback(text);
    if (error?.code === "bad_feedback") clearError();
  }
  function readAnew(): void {
    expect(revision);
    clearError();
    document.querySelector("main")?.focus({ preventScroll: true });
  }

  const refusal =
    error && OVERTAKEN.includes(error.code) ? (
      <Notice tone="bad" title="Your answer was not taken">
        <p>It was for what this page showed, and the change has moved on since. Nothing was approved or sent.</p>
      </Notice>
    ) : (
      <ErrorNotice error={error} />
    );
  if (!awaiting && !isOnForge(change))
    return (
      <>
        {refusal}
        {feedback.trim() && <Unsent text={feedback} onDiscard={() => setFeedback("")} />}
      </>
    );
  const title = awaiting ? `Review the ${words.noun}` : `Request ${request?.number} is open`;
  return (
    <section class="panel review" aria-label="Review">
      <div class="notice warn with-action">
        <div role="status">
          <h2>{title}</h2>
          {isRevised ? (
            <p>The {words.noun} has changed since you opened this page. The new one is below.</p>
          ) : (
            <Question change={change} part={part} />
          )}
        </div>
        <span class="row">
          {previewUrl && preview?.status !== "failed" && <OutsideLink href={previewUrl}>Open preview</OutsideLink>}
          {request && <OutsideLink href={request.url}>Open the request</OutsideLink>}
          {isRevised && (
            <button key="anew" type="button" class="button" onClick={readAnew}>
              Review the new {words.noun}
            </button>
          )}
          {awaiting && !isRevised && (
            <button key="approve" type="button" class="button primary" aria-disabled={busy} onClick={onApprove}>
              {words.approve}
            </button>
          )}
        </span>
      </div>
      <form class="goal" onSubmit={submit}>
        {refusal}
        <TextBox
          label="Feedback"
          placeholder={words.placeholder}
          value={feedback}
          onInput={write}
          box={box}
          send="Send feedback"
          busy={busy}
          whenLong="Shorten it, and send the rest in the next round."
        />
      </form>
    </section>
  );
}
