// The dialog of a control that asks first. It lives in the shell, so it stays while the queue moves behind it.
import type { ComponentChildren } from "preact";
import { shared } from "../live/shared.ts";
import { useAction } from "../live/use-action.ts";
import { Dialog } from "../parts/dialog.tsx";
import { ErrorNotice } from "../parts/notice.tsx";
import { say } from "./toast.tsx";

export interface Question {
  readonly title: string;
  readonly confirm: string;
  readonly danger?: boolean;
  readonly body: ComponentChildren;
  /** Returns what to tell the user. */
  readonly act: (form: FormData) => Promise<string>;
}

const [useQuestion, ask] = shared<Question | undefined>(undefined);

export { ask };

function Asking({ question: { body, act, ...look } }: { question: Question }) {
  const { busy, error, run } = useAction();
  async function answer(form: FormData): Promise<void> {
    const message = await act(form);
    ask(undefined);
    say({ tone: "good", message });
  }
  return (
    <Dialog {...look} busy={busy} onSubmit={(form) => run(() => answer(form))} onClose={() => ask(undefined)}>
      {body}
      <ErrorNotice error={error} />
    </Dialog>
  );
}

export function OpenQuestion() {
  const question = useQuestion();
  return question ? <Asking key={question} question={question} /> : null;
}
