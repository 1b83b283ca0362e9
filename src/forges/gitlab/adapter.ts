import type { Connection } from "../connection.ts";
import type { Forge, Request, Thread } from "../forge.ts";
import { once, repeatable } from "../once.ts";
import { ownedRepository } from "../repositories.ts";
import { branchRules } from "./branch-rules.ts";
import { createClient, FULL_PAGES, rejectionOf, unless } from "./client.ts";
import { concludeRequest, merge } from "./merge.ts";
import { readiness } from "./readiness.ts";
import { toComment, toIssue, toRequest } from "./replies.ts";
import { repositoryCalls } from "./repository.ts";
import { headRef, setStatus } from "./status.ts";
import { asWritten, markedTitle, withoutQuickActions } from "./text.ts";

const STATES = { open: "opened", closed: "closed", all: undefined } as const;

/** As a filter, "None" and "Any" are not names, so such labels are only picked out afterwards. */
const labelFilter = (label?: string) => (label && !/^(none|any)$/i.test(label) ? label : undefined);

/** An item that is added while the pages are read shifts another onto two of them. */
const select = <T extends Pick<Request, "number" | "labels">>(items: T[], label?: string): T[] =>
  [...new Map(items.map((item) => [item.number, item])).values()].filter(
    (item) => !label || item.labels.includes(label),
  );

export function createGitLab(connection: Connection): Forge {
  const client = createClient(connection);
  const { api, slug } = client;
  const account = async () => (await api.users.showCurrentUser()).username;
  const notesOf = (thread: Thread) => (thread.kind === "issue" ? api.issueNotes : api.requestNotes);

  const forge: Forge = {
    kind: "gitlab",
    slug,
    account,
    ...ownedRepository(connection.site, { account, ...repositoryCalls(client) }),

    async listIssues({ state, label }) {
      const filter = { state: STATES[state], labels: labelFilter(label) };
      return select((await api.issues.all({ projectId: slug, ...filter, ...FULL_PAGES })).map(toIssue), label);
    },
    readIssue: async (number) => toIssue(await api.issues.show(number, { projectId: slug })),
    async closeIssue(number) {
      if ((await api.projects.show(slug)).autoclose_referenced_issues === false) return;
      await repeatable(() => api.issues.edit(slug, number, { stateEvent: "close" }));
    },

    async listComments(thread) {
      const notes = await notesOf(thread).all(slug, thread.number, {
        sort: "asc",
        orderBy: "created_at",
        ...FULL_PAGES,
      });
      return notes.filter((note) => !note.system).map(toComment);
    },
    async addComment(thread, body) {
      const text = withoutQuickActions(body);
      // An older comment with the same words must not pass for this one.
      const earlier = new Set((await forge.listComments(thread)).map(({ id }) => id));
      return once(
        async () => toComment(await notesOf(thread).create(slug, thread.number, text)),
        async () => (await forge.listComments(thread)).find((c) => !earlier.has(c.id) && c.body === asWritten(text)),
      );
    },
    async editComment(thread, id, body) {
      await repeatable<object>(() =>
        notesOf(thread).edit(slug, thread.number, id, { body: withoutQuickActions(body) }),
      );
    },

    async listRequests({ state, label, branch }) {
      const filter = { state: STATES[state], labels: labelFilter(label), sourceBranch: branch };
      const requests = (await api.requests.all({ projectId: slug, ...filter, ...FULL_PAGES })).map(toRequest);
      return select(requests, label).filter((request) => !(branch && request.fromFork));
    },
    async readRequest(number) {
      const reply = await api.requests.show(slug, number);
      const forkId = reply.allow_collaboration === true && reply.source_project_id;
      const fork = forkId ? await unless([404], api.projects.show(forkId)) : undefined;
      return { ...toRequest(reply), ...(fork && { editableFork: fork.path_with_namespace }) };
    },
    async openRequest({ branch, target, title, body, draft }) {
      const find = async () => (await forge.listRequests({ state: "open", branch })).find((r) => r.target === target);
      const options = { description: withoutQuickActions(body) };
      const create = async () =>
        toRequest(await api.requests.create(slug, branch, target, markedTitle(title, draft), options));
      try {
        return (await find()) ?? (await once(create, find));
      } catch (error) {
        const rival = rejectionOf(error)?.status === 409 && (await find());
        if (rival) return rival;
        throw error;
      }
    },
    async updateRequest(number, { target, title, body, draft }) {
      const now = await forge.readRequest(number);
      const changes = {
        title: markedTitle(title ?? now.title, draft ?? now.draft),
        targetBranch: target,
        description: body === undefined ? undefined : withoutQuickActions(body),
      };
      return toRequest(await repeatable(() => api.requests.edit(slug, number, changes)));
    },

    async removeLabel(number, label) {
      await repeatable(() => api.requests.edit(slug, number, { removeLabels: label }));
    },
    async labelledAfterPush(request, label) {
      const [events, versions] = await Promise.all([
        api.labelEvents.all(slug, request.number, FULL_PAGES),
        api.requests.allDiffVersions(slug, request.number),
      ]);
      // A deleted label is null in its events.
      const added = events.filter((event) => event.action === "add" && event.label?.name === label);
      // Every push makes a version. Its time is the server's, unlike a commit's.
      const newest = versions.toSorted((a, b) => a.id - b.id).at(-1);
      if (!newest) return undefined;
      const pushed = Date.parse(newest.created_at);
      return newest.head_commit_sha === request.head && added.some((event) => Date.parse(event.created_at) > pushed);
    },

    headRef,
    readiness: (request) => readiness(client, request),
    setStatus: (commit, status) => setStatus(client, commit, status),
    branchRules: (branch) => branchRules(client, branch),
    merge: (number, call) => merge(client, number, call),
    concludeRequest: (number, commit) => concludeRequest(client, number, commit),
  };
  return forge;
}
