import type { Tool } from "../tool.ts";
import { assessParity } from "./assess-parity.ts";
import { branchDelete } from "./branch-delete.ts";
import { issueComment } from "./issue-comment.ts";
import { issueList } from "./issue-list.ts";
import { issueRead } from "./issue-read.ts";
import { landStatus } from "./land-status.ts";
import { landSubmit } from "./land-submit.ts";
import { landWithdraw } from "./land-withdraw.ts";
import { queueStatus } from "./queue-status.ts";
import { repositoryInfo } from "./repository-info.ts";
import { requestOpen } from "./request-open.ts";
import { requestRead } from "./request-read.ts";
import { runLog } from "./run-log.ts";
import { workspaceAbandon } from "./workspace-abandon.ts";
import { workspaceCheck } from "./workspace-check.ts";
import { workspaceCommit } from "./workspace-commit.ts";
import { workspaceDiff } from "./workspace-diff.ts";
import { workspaceFinish } from "./workspace-finish.ts";
import { workspaceList } from "./workspace-list.ts";
import { workspaceStart } from "./workspace-start.ts";
import { workspaceUpdate } from "./workspace-update.ts";

export const TOOLS: readonly Tool[] = [
  repositoryInfo,
  assessParity,
  workspaceStart,
  workspaceList,
  workspaceDiff,
  workspaceCheck,
  workspaceCommit,
  workspaceUpdate,
  workspaceFinish,
  workspaceAbandon,
  landSubmit,
  landStatus,
  landWithdraw,
  queueStatus,
  runLog,
  branchDelete,
  issueList,
  issueRead,
  issueComment,
  requestOpen,
  requestRead,
];
