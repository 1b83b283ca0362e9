import type { Board } from "../../http/shapes.ts";
import { Resume } from "../controls/controls.tsx";
import { count } from "../format.ts";
import { ErrorNotice, Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { isStalled } from "./state.ts";

/** What stands in the way of the whole rig, each with its way out. */
export function Health({ rig }: { rig: Board }) {
  const { name, problems, red, tip, audit, paused, remote, reportsBehind } = rig;
  return (
    <>
      {problems.map(({ code, message, repair }) => (
        <Notice key={code} tone="bad" title={message}>
          <Prose text={repair} />
        </Notice>
      ))}
      {red && (
        <Notice
          tone={red.commit === tip ? "bad" : "warn"}
          title={red.message}
          action={!paused && <Resume rig={name} label="The cause is gone" />}
        >
          <Prose text={red.hint} />
          <details>
            <summary>What it printed</summary>
            <pre>{red.summary}</pre>
          </details>
        </Notice>
      )}
      {audit?.failure && (
        <Notice tone="bad" title={audit.failure.message}>
          <Prose text={audit.failure.hint} />
        </Notice>
      )}
      {paused && (
        <Notice tone="warn" title="The queue is paused">
          <Prose text={`Nothing starts or lands until you choose Resume, or run \`slipway resume --rig ${name}\`.`} />
        </Notice>
      )}
      {!paused && isStalled(rig) && (
        <Notice tone="warn" title="The runner was stopped" action={<Resume rig={name} label="Start it" />}>
          <Prose text={`Nothing is checked until you start it, here or with \`slipway resume --rig ${name}\`.`} />
        </Notice>
      )}
      <ErrorNotice error={remote?.problem ?? undefined} />
      {rig.hookProblems.map(({ message, hint }) => (
        <Notice key={message} tone="warn" title={message}>
          <Prose text={hint} />
        </Notice>
      ))}
      {reportsBehind?.reason && (
        <Notice tone="warn" title={`Reports to ${count(reportsBehind.requests.length, "request")} are behind`}>
          <Prose text={reportsBehind.reason} />
        </Notice>
      )}
    </>
  );
}
