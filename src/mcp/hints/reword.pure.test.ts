import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../../test/world.ts";
import { commandFor } from "../../workspaces/names.ts";
import { TOOLS } from "../tools/index.ts";
import { UNNAMED_JOB } from "./commands.ts";
import { reword, rewordField } from "./reword.ts";

/** The commands in a line of source, with a stand-in for each value that is filled in. */
function commandsIn(line: string): string[] {
  const filled = line
    .replace(/\$\{submission\.kind\}/, "land")
    .replace(/(?<=\w|\})\$\{[^{}]*\}/g, " 7")
    .replace(/\$\{[^{}`]*\}/g, "7")
    .replaceAll("\\`", "`");
  const written = filled.match(/`slipway [a-z-][^`]*`/g) ?? [];
  const built = [...line.matchAll(/commandFor\("(\w+)"((?:[^()]|\([^()]*\))*)\)/g)].map(([, verb, rest]) => {
    const flags = [...rest.matchAll(/"(--[a-z-]+)"/g)].flatMap(([, flag]) =>
      /path|agent|from|issue|id|priority/.test(flag) ? [flag, "7"] : [flag],
    );
    return commandFor(verb, "7", ...flags);
  });
  return [...written, ...built];
}

const SOURCE = join(PROJECT, "src");
const NAMED = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /(?<!\.test)\.tsx?$/.test(file) && !file.startsWith("mcp/hints/"))
  .flatMap((file) =>
    readFileSync(join(SOURCE, file), "utf8")
      .split("\n")
      .filter((line) => !/^\s*(\/\/|\/?\*|#)/.test(line))
      .flatMap(commandsIn)
      .map((command) => ({ file, command, worded: reword(`Run ${command}.`) })),
  );

test("every command that the source names becomes a call that a tool takes, or a request in words", () => {
  expect(NAMED.length).toBeGreaterThan(150);
  for (const { file, command, worded } of NAMED) {
    const where = `${command} in ${file}`;
    const [, name, args = ""] = /^Call `(\w+)(?: \{(.*)\})?`\.$/.exec(worded) ?? [];
    if (name) {
      const taken = Object.keys(TOOLS.find(({ listing }) => listing.name === name).listing.inputSchema.properties);
      expect(taken, where).toEqual(expect.arrayContaining(args.match(/\w+(?=: )/g) ?? []));
    } else expect(worded, where).toMatch(/^Ask a maintainer to (?!.*(`|--|slipway|undefined))/);
  }
});

test("a command that a tool's answer can name has words of its own", () => {
  // Other front doors, and what runs only for a command that has no tool.
  const elsewhere =
    /^(cli|web|http|doctor|rigs\/(registration|agent-hosts|protect))|^operations\/(rigs|machine|workspaces\/exec)/;
  const vague = NAMED.filter(({ file, worded }) => !elsewhere.test(file) && worded.includes(UNNAMED_JOB));
  expect(vague).toEqual([]);
});

test.each([
  ["Fix it, and run `slipway land fix` again.", 'Fix it, and call `land_submit {item: "fix"}` again.'],
  ["`slipway log 3` has the whole output.", "`run_log {id: 3}` has the whole output."],
  ["`slipway log 3 --rig shop` has it.", "`run_log {id: 3}` has it."],
  ["Run `slipway wait 3`.", "Call `land_status {id: 3, wait_seconds: 43}`."],
  ["`slipway finish 12 --force` removes it.", '`workspace_abandon {item: "12"}` removes it.'],
  ["Use `slipway start a --from 1f --setup`.", 'Use `workspace_start {item: "a", from: "1f", setup: true}`.'],
  ["It is paused; `slipway resume` starts it.", "It is paused; ask a maintainer to resume the queue."],
  ["Look, then run `slipway approve 3`.", "Look, then ask a maintainer to approve submission 3."],
  ["`slipway revert 3` takes it out. Go on.", "Ask a maintainer to revert submission 3. Go on."],
  ["Run `slipway withdraw 3 --force`.", "Ask a maintainer to withdraw it by force."],
  ["Run `slipway land a --into old --again`.", 'Ask a maintainer to land "a" on old.'],
  ["Bring it back with `slipway restore a`.", `Bring it back with a maintainer's help (ask one to restore "a").`],
  [
    "Run `slipway rig verify` and `slipway doctor`, then try again.",
    "Ask a maintainer to verify the rig and ask a maintainer to diagnose this machine, then try again.",
  ],
  ["A person looks, and runs `slipway approve 3`.", "A person looks, and can approve submission 3."],
  ["Run `slipway start a --from 1f --into old`.", 'Ask a maintainer to start "a" from 1f, to land on old.'],
  ["Give `--from` one of those.", "Give `from` one of those."],
  ["Add `--adopt-policy` to the command, to go on.", "Ask a maintainer to adopt the new policy, to go on."],
  ["Run `slipway constructor`.", "Ask a maintainer to do this on the command line."],
  ["Then run `slipway land 'a long na…", "Then run …"],
])("%s", (hint, worded) => expect(reword(hint)).toBe(worded));

test.each(["a b", "it's", "-x", "--force", "a`b", "$'", "a\\'\nb\u202e", "`slipway stop`", '"'])(
  "the item %j reaches the call as it is",
  (item) => {
    const worded = reword(`Run ${commandFor("update", item, "--setup")}.`);
    expect(JSON.parse(/^Call `workspace_update \{item: (.*), setup: true\}`\.$/.exec(worded)[1])).toBe(item);
  },
);

const reworded = (data) => JSON.parse(JSON.stringify(data, rewordField));

test("a step's command, its output and other people's text stay as they are", () => {
  const theirs = "Run `slipway stop`.";
  const summary = (ours) => `Also failed: lint.\n\`slipway app-check build\` exited 1. ${ours}\n${theirs}`;
  const rest = { item: theirs, log: theirs, patch: theirs, body: theirs, paths: [theirs] };
  const card = { check: "build", paths: [], code: "check_failed" };
  const ours = "Ask a maintainer to restart the runner.";
  const data = (words) => ({
    ...rest,
    failure: { ...card, summary: summary(words), hint: words },
    waiting: { code: "cause", message: `${words}\n${summary(words)}` },
    warnings: [words],
    workspaces: [{ problem: words }],
  });
  expect(reworded(data(theirs))).toEqual(data(ours));
});

test("a card still fits in 2 KB", () => {
  const failure = { check: "a", summary: "a".repeat(1850), paths: [], code: "a", hint: "`slipway wait 1` ".repeat(5) };
  expect(JSON.stringify(reworded({ failure }).failure).length).toBeLessThanOrEqual(2000);
});
