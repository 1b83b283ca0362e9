// The box for a goal or for feedback, and the draft that keeps its text.
import type { ComponentChildren, RefObject } from "preact";
import { useId, useState } from "preact/hooks";

/** The server has the same limit, and the last word. */
const LIMIT = 4000;

const lengthOf = (text: string): number => [...text.trim()].length;
export const fits = (text: string): boolean => lengthOf(text) <= LIMIT;

const DRAFT = "slipway-draft:";

export function discardDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(DRAFT)) localStorage.removeItem(key);
}

/** Text that outlasts a reload, a closed tab and a sign-in that has lapsed, but not signing out. */
export function useDraft(name: string): [text: string, write: (text: string) => void] {
  const key = DRAFT + name;
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  function write(next: string): void {
    setText(next);
    if (next) localStorage.setItem(key, next);
    else localStorage.removeItem(key);
  }
  return [text, write];
}

interface Props {
  readonly label: string;
  readonly placeholder: string;
  readonly value: string;
  readonly onInput: (text: string) => void;
  readonly box: RefObject<HTMLTextAreaElement | null>;
  /** The label of the button that submits the form around it, as Ctrl+Enter does. */
  readonly send: string;
  readonly isPrimary?: boolean;
  /** The box takes no typing meanwhile, since it is emptied once its text is sent. */
  readonly busy: boolean;
  /** What to do about a text that is too long. */
  readonly whenLong: string;
  /** Stands before the count of characters. */
  readonly children?: ComponentChildren;
}

export function TextBox({ label, placeholder, value, onInput, box, send, isPrimary, busy, whenLong, children }: Props) {
  const id = useId();
  const isLong = !fits(value);
  function sendOnCtrlEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  }
  return (
    <>
      <label for={id}>{label}</label>
      <div class="goal-box">
        <textarea
          id={id}
          ref={box}
          required
          readOnly={busy}
          rows={2}
          value={value}
          placeholder={placeholder}
          aria-invalid={isLong}
          aria-describedby={`${id}-length`}
          aria-keyshortcuts="Control+Enter Meta+Enter"
          onInput={(event) => onInput(event.currentTarget.value)}
          onKeyDown={sendOnCtrlEnter}
        />
        <div class="row">
          {children}
          <span id={`${id}-length`} class={`end ${isLong ? "wrong" : "quiet"}`}>
            {lengthOf(value).toLocaleString("en")} / {LIMIT.toLocaleString("en")}
          </span>
          <button type="submit" class={isPrimary ? "button primary" : "button"} title="Ctrl+Enter" aria-disabled={busy}>
            {send}
          </button>
        </div>
      </div>
      {isLong && (
        <p class="wrong" role="alert">
          It can have up to {LIMIT.toLocaleString("en")} characters. {whenLong}
        </p>
      )}
    </>
  );
}
