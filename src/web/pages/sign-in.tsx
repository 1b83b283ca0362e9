import { useState } from "preact/hooks";
import { signIn } from "../live/sign-in.ts";
import { useAction } from "../live/use-action.ts";
import { Brand } from "../parts/brand.tsx";
import { Field } from "../parts/field.tsx";
import { Heading } from "../parts/heading.tsx";

const HELP = "Open the link that `slipway serve` printed, or paste it here.";

/** `lost` says why the user is here, if not by choice. */
export function SignIn({ lost }: { lost?: string }) {
  const [typed, setTyped] = useState("");
  const { busy, error, run, clearError } = useAction();
  const problem = error?.message ?? (typed === "" ? lost : undefined);
  function type(text: string): void {
    setTyped(text);
    clearError();
  }
  function submit(event: Event): void {
    event.preventDefault();
    void run(() => signIn(typed.trim()));
  }
  return (
    <main class="door stack">
      <Brand />
      <form class="panel padded stack" onSubmit={submit}>
        <Heading title="Sign in" />
        <Field secret label="Token" value={typed} onInput={type} help={HELP} error={problem && `${problem} ${HELP}`} />
        <button type="submit" class="button primary" aria-disabled={busy}>
          Sign in
        </button>
      </form>
    </main>
  );
}
