export const NEWS = "CASE state WHEN 'testing' THEN 'queued' ELSE state END";
/** A query must repeat a partial index's condition to use it. */
export const REPORT_DUE = `request IS NOT NULL AND told IS NOT ${NEWS}`;

export const GATE = `
CREATE TABLE runner (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  pid INTEGER,
  summonedAt INTEGER NOT NULL DEFAULT 0,
  stoppedAt INTEGER,
  entry TEXT,
  summoner TEXT,
  tokenVariables TEXT NOT NULL DEFAULT '',
  heirSummonedAt INTEGER NOT NULL DEFAULT 0,
  tookOver INTEGER NOT NULL DEFAULT 0,
  choresDue INTEGER NOT NULL DEFAULT 0
);
INSERT INTO runner (id) VALUES (1);

CREATE TABLE submissions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  kind TEXT NOT NULL,
  target TEXT NOT NULL,
  item TEXT NOT NULL,
  workspaceId INTEGER,
  head TEXT NOT NULL,
  agent TEXT,
  request INTEGER,
  label TEXT,
  awaiting TEXT,
  submitter TEXT,
  mayChangePolicy INTEGER NOT NULL DEFAULT 1,
  adoptPolicy INTEGER NOT NULL DEFAULT 0,
  state TEXT NOT NULL DEFAULT 'queued',
  "commit" TEXT,
  generation INTEGER,
  failure TEXT,
  flaky TEXT,
  trialId INTEGER,
  told TEXT,
  toldStatus TEXT,
  reportError TEXT,
  pinned INTEGER NOT NULL DEFAULT 1,
  nudges INTEGER NOT NULL DEFAULT 0,
  resumes INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER
);
CREATE INDEX openSubmissions ON submissions (rigId, target, id) WHERE endedAt IS NULL;
CREATE INDEX submissionsByRig ON submissions (rigId, kind, endedAt);
CREATE INDEX dueReports ON submissions (id) WHERE ${REPORT_DUE};
CREATE INDEX submissionsByRequest ON submissions (rigId, request) WHERE request IS NOT NULL;
CREATE INDEX submissionsByHead ON submissions (head);
CREATE INDEX pinnedSubmissions ON submissions (rigId, endedAt) WHERE pinned = 1;
CREATE INDEX submissionsByItem ON submissions (rigId, item);
CREATE INDEX submissionsByCommit ON submissions ("commit");
CREATE INDEX submissionsByWorkspace ON submissions (workspaceId);

CREATE TABLE trials (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  submissionId INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
  purpose TEXT NOT NULL,
  size INTEGER NOT NULL,
  members TEXT,
  tree TEXT NOT NULL,
  base TEXT NOT NULL,
  executor TEXT NOT NULL,
  confinement TEXT NOT NULL,
  step TEXT,
  stepLog TEXT,
  outcome TEXT,
  runs TEXT NOT NULL DEFAULT '[]',
  timings TEXT NOT NULL DEFAULT '{}',
  caches TEXT NOT NULL DEFAULT '[]',
  flaky TEXT NOT NULL DEFAULT '[]',
  startedAt INTEGER NOT NULL,
  endedAt INTEGER
);
CREATE INDEX trialsBySubmission ON trials (submissionId);
CREATE INDEX openTrials ON trials (id) WHERE endedAt IS NULL;

CREATE TABLE verdicts (
  key TEXT NOT NULL,
  base TEXT NOT NULL,
  passedAt REAL NOT NULL,
  failedAt REAL NOT NULL,
  log TEXT,
  PRIMARY KEY (key, base)
) WITHOUT ROWID;

CREATE TABLE landings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  target TEXT NOT NULL,
  state TEXT NOT NULL,
  base TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  tree TEXT NOT NULL,
  members TEXT NOT NULL,
  request INTEGER,
  trialId INTEGER,
  adoptedPolicy INTEGER NOT NULL DEFAULT 0,
  restores INTEGER,
  generation INTEGER,
  createdAt INTEGER NOT NULL
);
CREATE INDEX landingsByTarget ON landings (rigId, target, id);
CREATE INDEX unsettledLandings ON landings (rigId, target) WHERE state IN ('pushing', 'doubtful');

CREATE TABLE labels (
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  request INTEGER NOT NULL,
  head TEXT NOT NULL,
  state TEXT NOT NULL,
  submissionId INTEGER,
  note TEXT,
  PRIMARY KEY (rigId, request)
) WITHOUT ROWID;
`;
