// Every operation by its name in the library, with its options. Each is loaded when it is first called.
import type { Context } from "./context.ts";
import { count, type Fields, flag, id, maybe, maybeText, oneOf, port, text, texts } from "./options.ts";

type AnyRun = (context: Context, input: never, watch: never) => Promise<object>;

export interface Operation<Run extends AnyRun> {
  readonly load: () => Promise<Run>;
  readonly fields: Fields<Run extends (context: Context, input: infer Input) => unknown ? Input : never>;
}

const operation = <Run extends AnyRun>(load: () => Promise<Run>, fields: NoInfer<Operation<Run>["fields"]>) => ({
  load,
  fields,
});

const [item, project] = [maybeText, maybeText];
const priority = oneOf("high", "normal", "low");
const WORK = { item, branch: maybeText, into: maybeText, adoptPolicy: flag };
const WORDING = { title: maybeText, body: maybeText, draft: flag, ready: flag };
const RIG = { name: maybeText, remote: maybeText, branch: maybeText };

export const RIG_OPERATIONS = {
  info: operation(async () => (await import("./rigs/list.ts")).info, {}),
  protect: operation(async () => (await import("./rigs/protect.ts")).protect, { undo: flag, status: flag }),
  connect: operation(async () => (await import("./rigs/connect.ts")).connect, {
    host: text,
    user: flag,
    print: flag,
    profile: maybeText,
    config: maybeText,
  }),
  start: operation(async () => (await import("./workspaces/start.ts")).start, {
    item,
    issue: maybe(id),
    agent: maybeText,
    path: maybeText,
    from: maybeText,
    into: maybeText,
    setup: flag,
    ownOnly: flag,
  }),
  list: operation(async () => (await import("./workspaces/list.ts")).list, {
    fetch: flag,
    requests: flag,
    overlaps: flag,
  }),
  exec: operation(async () => (await import("./workspaces/exec.ts")).exec, {
    item,
    all: flag,
    jobs: maybe(id),
    command: texts,
  }),
  kept: operation(async () => (await import("./workspaces/list.ts")).kept, {}),
  diff: operation(async () => (await import("./workspaces/diff.ts")).diff, { item, stat: flag }),
  commit: operation(async () => (await import("./workspaces/commit.ts")).commit, { item: text, message: text }),
  update: operation(async () => (await import("./workspaces/update.ts")).update, { item, unstack: flag, setup: flag }),
  finish: operation(async () => (await import("./workspaces/finish.ts")).finish, { item, force: flag }),
  abandon: operation(async () => (await import("./workspaces/abandon.ts")).abandon, { item }),
  restore: operation(async () => (await import("./workspaces/restore.ts")).restore, {
    item: text,
    id: maybe(id),
    path: maybeText,
  }),
  gc: operation(async () => (await import("./workspaces/gc.ts")).gc, { dryRun: flag }),
  land: operation(async () => (await import("./gate/land.ts")).land, {
    ...WORK,
    request: maybe(id),
    again: flag,
    priority: maybe(priority),
    wait: flag,
  }),
  check: operation(async () => (await import("./gate/check.ts")).check, { ...WORK, fresh: flag, apply: flag }),
  wait: operation(async () => (await import("./gate/wait.ts")).wait, { id }),
  submission: operation(async () => (await import("./gate/wait.ts")).submission, { id }),
  status: operation(async () => (await import("./gate/status.ts")).status, { all: flag, ended: maybe(count) }),
  stats: operation(async () => (await import("./gate/stats.ts")).stats, { days: maybe(id) }),
  listSubmissions: operation(async () => (await import("./gate/history.ts")).listSubmissions, {
    item,
    agent: maybeText,
    state: maybeText,
    q: maybeText,
    kind: maybe(oneOf("land", "check", "all")),
    cursor: maybeText,
    limit: maybe(count),
  }),
  submissionDiff: operation(async () => (await import("./gate/history.ts")).submissionDiff, { id }),
  log: operation(async () => (await import("./gate/log.ts")).log, { id }),
  withdraw: operation(async () => (await import("./gate/control.ts")).withdraw, { id, force: flag }),
  prioritize: operation(async () => (await import("./gate/control.ts")).prioritize, { id, priority }),
  approve: operation(async () => (await import("./gate/control.ts")).approve, { id }),
  revert: operation(async () => (await import("./gate/revert.ts")).revert, {
    id,
    priority: maybe(priority),
    wait: flag,
  }),
  pause: operation(async () => (await import("./gate/control.ts")).pause, {}),
  resume: operation(async () => (await import("./gate/control.ts")).resume, {}),
  warm: operation(async () => (await import("./gate/warm.ts")).warm, {}),
  deleteBranch: operation(async () => (await import("./gate/delete-branch.ts")).deleteBranch, { branch: text }),
  propose: operation(async () => (await import("./forges/offer.ts")).propose, { ...WORDING, item }),
  publish: operation(async () => (await import("./forges/offer.ts")).publish, { ...WORDING, remote: maybeText }),
  listIssues: operation(async () => (await import("./forges/threads.ts")).listIssues, {
    state: maybe(oneOf("open", "closed", "all")),
    label: maybeText,
  }),
  readIssue: operation(async () => (await import("./forges/threads.ts")).readIssue, { number: id }),
  readRequest: operation(async () => (await import("./forges/threads.ts")).readRequest, { number: id }),
  commentOnIssue: operation(async () => (await import("./forges/threads.ts")).commentOnIssue, {
    number: id,
    body: text,
  }),
  change: operation(async () => (await import("./changes/control.ts")).change, {
    goal: text,
    review: flag,
    request: flag,
    wait: flag,
  }),
  approveChange: operation(async () => (await import("./changes/control.ts")).approveChange, {
    id,
    revision: maybe(count),
    wait: flag,
  }),
  amendChange: operation(async () => (await import("./changes/control.ts")).amendChange, {
    id,
    feedback: text,
    revision: maybe(count),
    wait: flag,
  }),
  waitForChange: operation(async () => (await import("./changes/control.ts")).waitForChange, { id }),
  retryChange: operation(async () => (await import("./changes/control.ts")).retryChange, { id, wait: flag }),
  cancelChange: operation(async () => (await import("./changes/control.ts")).cancelChange, { id }),
  cleanChange: operation(async () => (await import("./changes/control.ts")).cleanChange, { id }),
  listChanges: operation(async () => (await import("./changes/read.ts")).listChanges, { limit: maybe(count) }),
  showChange: operation(async () => (await import("./changes/read.ts")).showChange, { id }),
  changeDiff: operation(async () => (await import("./changes/read.ts")).changeDiff, { id, task: maybeText }),
  changeOutput: operation(async () => (await import("./changes/read.ts")).changeOutput, { id, task: maybeText }),
};

export const MACHINE_OPERATIONS = {
  init: operation(async () => (await import("./rigs/init.ts")).init, { ...RIG }),
  addRig: operation(async () => (await import("./rigs/register.ts")).addRig, { ...RIG, source: text, host: flag }),
  importRigs: operation(async () => (await import("./rigs/register.ts")).importRigs, { city: text }),
  listRigs: operation(async () => (await import("./rigs/list.ts")).listRigs, {}),
  verifyRigs: operation(async () => (await import("./rigs/upkeep.ts")).verifyRigs, { name: maybeText }),
  syncRigs: operation(async () => (await import("./rigs/upkeep.ts")).syncRigs, { name: maybeText }),
  removeRig: operation(async () => (await import("./rigs/remove.ts")).removeRig, { name: text, force: flag }),
  auditRigs: operation(async () => (await import("./rigs/audit.ts")).auditRigs, {
    folders: texts,
    intent: maybeText,
    city: maybeText,
  }),
  auditLog: operation(async () => (await import("./rigs/audit-log.ts")).auditLog, {
    rig: maybeText,
    profile: maybeText,
    agent: maybeText,
    outcome: maybeText,
    limit: maybe(id),
  }),
  createProject: operation(async () => (await import("./projects/life.ts")).createProject, {
    name: text,
    slug: maybeText,
  }),
  provisionProject: operation(async () => (await import("./projects/life.ts")).provisionProject, { project }),
  archiveProject: operation(async () => (await import("./projects/life.ts")).archiveProject, { project, force: flag }),
  restoreProject: operation(async () => (await import("./projects/life.ts")).restoreProject, { project }),
  listProjects: operation(async () => (await import("./projects/read.ts")).listProjects, {
    after: maybeText,
    limit: maybe(count),
  }),
  readProject: operation(async () => (await import("./projects/read.ts")).readProject, { project }),
  projectConventions: operation(async () => (await import("./projects/read.ts")).projectConventions, {}),
  deployProject: operation(async () => (await import("./projects/releases.ts")).deployProject, { project, wait: flag }),
  rollBackProject: operation(async () => (await import("./projects/releases.ts")).rollBackProject, {
    project,
    to: id,
    expect: maybe(id),
    wait: flag,
  }),
  readApp: operation(async () => (await import("./projects/releases.ts")).readApp, { project, port }),
  listGenerations: operation(async () => (await import("./projects/generations.ts")).listGenerations, { project }),
  newApp: operation(async () => (await import("./changes/new.ts")).newApp, { goal: text, port }),
  watch: operation(async () => (await import("./gate/watch.ts")).watch, {}),
  doctor: operation(async () => (await import("./machine/doctor.ts")).doctor, {}),
  stop: operation(async () => (await import("./machine/stop.ts")).stop, {}),
};
