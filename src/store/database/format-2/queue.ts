// The counters `nudges`, `resumes` and `choresDue` stay as columns, for a runner of format 1 that is finishing its runs.
export const QUEUE = `
ALTER TABLE submissions ADD COLUMN waiting TEXT;

CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  rigId INTEGER REFERENCES rigs ON DELETE CASCADE,
  target TEXT,
  submissionId INTEGER
);
INSERT INTO messages (kind) SELECT 'chores' FROM runner WHERE choresDue > 0;

CREATE TABLE warmUps (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  trialId INTEGER,
  failure TEXT,
  endedAt INTEGER
);
UPDATE submissions SET kind = 'check' WHERE kind = 'warm';

ALTER TABLE trials RENAME TO formerTrials;
CREATE TABLE trials (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER REFERENCES rigs ON DELETE CASCADE,
  submissionId INTEGER REFERENCES submissions ON DELETE CASCADE,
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
  endedAt INTEGER,
  warnings TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO sqlite_sequence (name, seq) SELECT 'trials', seq FROM sqlite_sequence WHERE name = 'formerTrials';
INSERT INTO trials (id, rigId, submissionId, purpose, size, members, tree, base, executor, confinement, step, stepLog,
    outcome, runs, timings, caches, flaky, startedAt, endedAt)
  SELECT t.id, s.rigId, submissionId, purpose, size, members, tree, base, executor, confinement, step, stepLog,
    outcome, runs, timings, caches, t.flaky, startedAt, t.endedAt
  FROM formerTrials t JOIN submissions s ON s.id = submissionId;
DROP TABLE formerTrials;
CREATE INDEX trialsBySubmission ON trials (submissionId);
CREATE INDEX trialsByRig ON trials (rigId, id);
CREATE INDEX openTrials ON trials (id) WHERE endedAt IS NULL;
`;
