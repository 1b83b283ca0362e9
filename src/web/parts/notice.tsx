import type { ComponentChildren } from "preact";
import type { ApiError } from "../live/api.ts";
import type { Tone } from "./badge.tsx";
import { Prose } from "./prose.tsx";

interface Props {
  readonly tone: Tone;
  readonly title?: string;
  /** The button that is the way out. */
  readonly action?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Notice({ tone, title, action, children }: Props) {
  const words = (
    <>
      {title && <h2>{title}</h2>}
      {children}
    </>
  );
  return (
    <div class={`notice ${tone}${action ? " with-action" : ""}`} role={tone === "bad" ? "alert" : "status"}>
      {action ? <div>{words}</div> : words}
      {action}
    </div>
  );
}

export const ErrorNotice = ({ error }: { error: Pick<ApiError, "message" | "hint"> | undefined }) =>
  error ? (
    <Notice tone="bad">
      <Prose text={error.message} />
      {error.hint && <Prose text={error.hint} />}
    </Notice>
  ) : null;
