// One button for each operation that steers the gate.
import type { DisputedList, Submission } from "../../http/shapes.ts";
import { short, someOf } from "../format.ts";
import { asApiError, call } from "../live/api.ts";
import { rigPath, submissionPath } from "../live/resources.ts";
import { useAction } from "../live/use-action.ts";
import { link } from "../route.ts";
import { ask, type Question } from "./question.tsx";
import { say } from "./toast.tsx";

const PRIORITIES: Readonly<Record<Submission["priority"], string>> = { high: "High", normal: "Normal", low: "Low" };

interface Look {
  readonly label: string;
  /** What it acts on, for a reader who hears the button out of its row. */
  readonly of?: string;
  readonly style?: string;
}

const nameOf = ({ id, item }: Submission): string => `#${id} ${item}`;
const post = (path: string, body?: object) => call<Submission>(path, { method: "POST", body });

/** Returns what to tell the user, unless it has asked a question instead. */
type Act = () => Promise<string | undefined>;

function Acts({ label, of, style = "", pressed, act }: Look & { pressed?: boolean; act: Act }) {
  const { busy, run } = useAction();
  async function tell(): Promise<void> {
    try {
      const message = await act();
      if (message) say({ tone: "good", message });
    } catch (thrown) {
      const { message, hint } = asApiError(thrown);
      say({ tone: "bad", message, hint });
    }
  }
  return (
    <button
      type="button"
      class={`button ${style}`}
      aria-label={of && `${label} ${of}`}
      aria-pressed={pressed}
      aria-disabled={busy}
      onClick={() => run(tell)}
    >
      {label}
    </button>
  );
}

const Asks = ({ label, of, style = "", ...question }: Look & Question) => (
  <button type="button" class={`button ${style}`} aria-label={of && `${label} ${of}`} onClick={() => ask(question)}>
    {label}
  </button>
);

interface Of {
  readonly rig: string;
  readonly submission: Submission;
  readonly style?: string;
}

const postTo = ({ rig, submission }: Of, action: string, body?: object) =>
  post(`${submissionPath(rig, submission.id)}/${action}`, body);

const approve = (props: Of) => async () => `Approved ${nameOf(await postTo(props, "approve"))}.`;

export const Approve = (props: Of) => (
  <Acts label="Approve" of={nameOf(props.submission)} style="primary" act={approve(props)} />
);

/** It asks first, since the next row takes this one's place, and a second click would approve that too. */
export function ApproveFromRow(props: Of) {
  const { rig, submission, style } = props;
  const body = (
    <p>
      It changes {someOf(submission.failure?.paths ?? [])}, and will then land on {submission.target}.{" "}
      <a href={link("rigs", rig, submission.id)}>Read its diff</a>
    </p>
  );
  return (
    <Asks
      label="Approve"
      of={nameOf(submission)}
      style={`primary ${style}`}
      title={`Approve ${nameOf(submission)}?`}
      confirm="Approve"
      body={body}
      act={approve(props)}
    />
  );
}

const prioritise = (props: Of, priority: string) => async () =>
  `${nameOf(await postTo(props, "priority", { priority }))} has ${priority} priority.`;

export const PutFirst = (props: Of) => (
  <Acts label="Put first" of={nameOf(props.submission)} style={props.style} act={prioritise(props, "high")} />
);

export const Priority = (props: Of) => (
  <fieldset class="segments">
    <legend>Priority</legend>
    {Object.entries(PRIORITIES).map(([value, label]) => (
      <Acts key={value} label={label} pressed={value === props.submission.priority} act={prioritise(props, value)} />
    ))}
  </fieldset>
);

export const Withdraw = (props: Of) => (
  <Asks
    danger
    label="Withdraw"
    of={nameOf(props.submission)}
    style={props.style}
    title={`Withdraw ${nameOf(props.submission)}?`}
    confirm="Withdraw"
    body={<p>It leaves the queue, and its runs are cancelled. Its commits stay, and can be submitted again.</p>}
    act={async () => `Withdrew ${nameOf(await postTo(props, "withdraw"))}.`}
  />
);

export function Revert(props: Of) {
  const { rig, submission, style } = props;
  async function revert(): Promise<string> {
    const { id } = await postTo(props, "revert");
    location.hash = link("rigs", rig, id);
    return `Submitted #${id}, which reverts ${nameOf(submission)}.`;
  }
  return (
    <Asks
      danger
      label="Revert"
      of={nameOf(submission)}
      style={style}
      title={`Revert ${nameOf(submission)}?`}
      confirm="Submit the revert"
      body={<p>A new submission takes this work out of {submission.target}. It is checked like any other.</p>}
      act={revert}
    />
  );
}

export function Land({ rig, item, target }: { rig: string; item: string; target: string }) {
  const body = (
    <>
      <p>Its last commit joins the queue, and lands on {target} if the checks pass.</p>
      <fieldset class="row choices">
        <legend>Priority</legend>
        {Object.entries(PRIORITIES).map(([value, label]) => (
          <label key={value}>
            <input type="radio" name="priority" value={value} defaultChecked={value === "normal"} /> {label}
          </label>
        ))}
      </fieldset>
    </>
  );
  const submit = async (form: FormData) =>
    `Submitted ${nameOf(await post(`${rigPath(rig)}/submissions`, { item, priority: form.get("priority") }))}.`;
  return (
    <Asks label="Land" of={item} style="small" title={`Land ${item}?`} confirm="Submit" body={body} act={submit} />
  );
}

export function StartRunner({ rig }: { rig: string }) {
  const start = () => post(`${rigPath(rig)}/start-runner`).then(() => "The runner has started.");
  return <Acts label="Start it" act={start} />;
}

/** Resuming also accepts every lost or differing landing, so it asks first if there is one. */
async function resume(rig: string): ReturnType<Act> {
  const act = () => post(`${rigPath(rig)}/resume`).then(() => `The queue of ${rig} goes on.`);
  const { landings } = await call<DisputedList>(`${rigPath(rig)}/disputed-landings`);
  if (landings.length === 0) return act();
  const body = landings.map(({ target, commit, state }) => (
    <p key={commit}>
      {state === "rewound"
        ? `${target} has lost the landing ${short(commit)}. The queue will go on without that work.`
        : `${target} got ${short(commit)}, which is not the tree that passed. The queue will build on it.`}
    </p>
  ));
  ask({ danger: true, title: `Accept this and resume ${rig}?`, confirm: "Accept and resume", body, act });
  return undefined;
}

export const Resume = ({ rig, label = "Resume", style }: { rig: string; label?: string; style?: string }) => (
  <Acts label={label} style={style} act={() => resume(rig)} />
);

/** It is one button, so that the focus stays when the one turns into the other. */
export function PauseOrResume({ rig, paused }: { rig: string; paused: boolean }) {
  const flip = () =>
    paused ? resume(rig) : post(`${rigPath(rig)}/pause`).then(() => `The queue of ${rig} is paused.`);
  return <Acts label={paused ? "Resume" : "Pause"} style={paused ? "primary" : ""} act={flip} />;
}
