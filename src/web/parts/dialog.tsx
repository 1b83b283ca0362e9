import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  readonly title: string;
  /** The label of the button that submits. Without one, the dialog can only be closed. */
  readonly confirm?: string;
  /** The label of the button that closes, where "Cancel" would mislead. */
  readonly dismiss?: string;
  readonly danger?: boolean;
  readonly busy: boolean;
  readonly onSubmit: (form: FormData) => void;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** A modal form. The browser keeps the focus inside it, and gives it back when it closes. */
export function Dialog({ title, confirm, dismiss = "Cancel", danger, busy, onSubmit, onClose, children }: Props) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  function submit(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    onSubmit(new FormData(event.currentTarget));
  }
  return (
    <dialog ref={dialog} class="dialog" aria-labelledby={id} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <h2 id={id}>{title}</h2>
        {children}
        <div class="row">
          <button type="button" class="button end" onClick={onClose}>
            {confirm ? dismiss : "Close"}
          </button>
          {confirm && (
            <button type="submit" class={`button ${danger ? "danger" : "primary"}`} aria-disabled={busy}>
              {confirm}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
