// Format 1 keyed its passes on too little, so none is carried over.
export const TRIALS = `
ALTER TABLE submissions ADD COLUMN fresh INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD COLUMN warnings TEXT;
ALTER TABLE submissions ADD COLUMN briefChecks TEXT;

DROP TABLE verdicts;
CREATE TABLE verdicts (
  sequence INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL,
  rigId INTEGER NOT NULL,
  target TEXT NOT NULL,
  step TEXT NOT NULL,
  submissionId INTEGER,
  base TEXT NOT NULL,
  heads TEXT NOT NULL,
  verdict TEXT NOT NULL,
  fresh INTEGER NOT NULL,
  at INTEGER NOT NULL,
  log TEXT,
  warnings TEXT NOT NULL,
  basis TEXT NOT NULL
);
CREATE INDEX verdictsByKey ON verdicts (key);
CREATE INDEX verdictsByStep ON verdicts (rigId, target, step);
`;
