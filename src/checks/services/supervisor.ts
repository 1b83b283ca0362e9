// The script that runs a check and its services as one step, so that they share a loopback, files and a trace, and
// end together under any executor. The check's output goes to standard error. Standard output is for reports.
import { shellWord } from "../../host/values/text.ts";
import type { Step } from "../executors/executor.ts";
import { scriptOf } from "../executors/script.ts";

const GRACE_SECONDS = 5;

/** Follows the last output of a service that has ended, through the same pipe. */
export const END_MARK = "[slipway: end of the service's output]";

/**
 * A report is a line `slipway KIND INDEX TEXT`. The supervisor's own begin with a line break, in case they fall into a
 * long line of a service's. Its shells ignore SIGTERM, so they pass on what a service prints as it shuts down.
 * A service's process group is the step's, so `stop` walks the tree.
 */
const FUNCTIONS = String.raw`exec 3>&1 4>&2 >/dev/null 2>&1
trap '' TERM
roots=
say() { printf '\nslipway %s\n' "$*" >&3; }
label() { while IFS= read -r line || [ -n "$line" ]; do printf 'slipway %s %s %s\n' "$1" "$2" "$line"; done >&3; }
run() { (trap - TERM; exec /bin/sh -c -- "$1" 2>&1 3>&- 4>&-); }
vacant() { if run "$2" </dev/null; then say taken "$1"; exit 1; fi; }
start() {
  ({ run "$2"; say ended "$1" "$?"; echo "${END_MARK}"; } | label printed "$1"; :) </dev/null &
  roots="$roots $!"
}
await() {
  until answer=$(run "$2" </dev/null); do
    status=$?
    printf %s "$answer" | label answered "$1"
    say tried "$1" "$status"
    sleep 0.1
  done
}
stop() {
  set -- "$1" $(cat /proc/"$1"/task/*/children || pgrep -P "$1")
  kill "$1"
  shift
  for child do stop "$child"; done
}
check() {
  say checking 0
  run "$1" >&4
  status=$?
  say checked 0
  for root in $roots; do stop "$root"; done
  (sleep ${GRACE_SECONDS}; kill -9 $roots) 3>&- 4>&- &
  wait $roots
  exit "$status"
}`;

export type Kind = "starting" | "taken" | "printed" | "answered" | "tried" | "ended" | "checking" | "checked";

/** On a loopback that others use, `ready` could be answered by someone else's server, so it must fail at first. */
export function supervisorScript(check: Step, isShared: boolean): string {
  const services = (check.services ?? []).flatMap(({ run, ready, env }, index) => {
    const call = (name: string, command: string | undefined): string[] =>
      command === undefined ? [] : [`${name} ${index} ${shellWord(scriptOf({ run: command, env }))}`];
    return [
      `say starting ${index}`,
      ...(isShared ? call("vacant", ready) : []),
      ...call("start", run),
      ...call("await", ready),
    ];
  });
  return [FUNCTIONS, ...services, `check ${shellWord(scriptOf(check))}`].join("\n");
}

const LONGEST_LINE = 64 * 1024;
const REPORT = /^slipway ([a-z]+) (\d+) ?(.*)$/s;

/** Gives each report's text with one character for each byte. */
export function readReports(listener: (kind: Kind, index: number, text: string) => void): (chunk: Buffer) => void {
  let rest = "";
  let speaker = 0;
  return (chunk) => {
    const lines = (rest + chunk.toString("latin1")).split("\n");
    rest = (lines.pop() ?? "").slice(0, LONGEST_LINE);
    for (const line of lines.filter(Boolean)) {
      // What is no report is the rest of a long line.
      const [, kind = "printed", index = speaker, text = line] = REPORT.exec(line) ?? [];
      if (kind === "printed") speaker = Number(index);
      listener(kind as Kind, Number(index), text.slice(0, LONGEST_LINE));
    }
  };
}
