import type { Board } from "../../http/shapes.ts";
import { Resume, StartRunner } from "../controls/controls.tsx";
import { count, withoutFolder } from "../format.ts";
import { ErrorNotice, Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { titleOf } from "./failure-card.tsx";
import { isStalled } from "./state.ts";

/** One for each target and cause, however many submissions it holds. */
function Blocks({ rig: { name, blocked, paused } }: { rig: Board }) {
  const causes = new Map(
    blocked.flatMap(({ target, failure }) => (failure ? [[`${target} ${failure.code}`, failure] as const] : [])),
  );
  return (
    <>
      {[...causes].map(([key, failure]) => (
        <Notice
          key={key}
          tone="bad"
          title={titleOf(failure)}
          action={!paused && failure.code !== "target_policy_invalid" && <Resume rig={name} label="Accept it" />}
        >
          <Prose text={failure.summary} />
          <Prose text={failure.hint} />
        </Notice>
      ))}
    </>
  );
}

/** What stands in the way of the whole rig, each with its way out. */
export function Health({ rig }: { rig: Board }) {
  const { name, problems, red, audit, paused, remote, reportsBehind } = rig;
  return (
    <>
      {problems.map(({ code, message, repair }) => (
        <Notice key={code} tone="bad" title={message}>
          <Prose text={repair} />
        </Notice>
      ))}
      <Blocks rig={rig} />
      {red && (
        <Notice
          tone={red.confirmed ? "bad" : "warn"}
          title={red.message}
          action={
            !paused && (red.confirmed || red.commit !== rig.tip) && <Resume rig={name} label="The cause is gone" />
          }
        >
          <Prose text={red.hint} />
          <details>
            <summary>What it printed</summary>
            <pre>{withoutFolder(red.summary)}</pre>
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
        <Notice tone="warn" title="The runner was stopped" action={<StartRunner rig={name} />}>
          <Prose text="Nothing is checked until you start it, here or with `slipway wait` or `slipway land`." />
        </Notice>
      )}
      <ErrorNotice error={remote?.problem ?? undefined} />
      {rig.hookProblems.map(({ message, hint }) => (
        <Notice key={message} tone="warn" title={message}>
          <Prose text={hint} />
        </Notice>
      ))}
      {rig.forgePause && (
        <Notice tone="warn" title="The forge has asked for a pause">
          <Prose text={rig.forgePause.message} />
        </Notice>
      )}
      {reportsBehind?.reason && (
        <Notice tone="warn" title={`Reports to ${count(reportsBehind.requests.length, "request")} are behind`}>
          <Prose text={reportsBehind.reason} />
        </Notice>
      )}
    </>
  );
}
