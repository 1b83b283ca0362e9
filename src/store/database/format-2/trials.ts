// Format 1 keyed its passes on too little, so none is carried over.
export const TRIALS = `
ALTER TABLE submissions ADD COLUMN fresh INTEGER NOT NULL DEFAULT 0;
ALTER TABLE submissions ADD COLUMN warnings TEXT;

DROP TABLE verdicts;
CREATE TABLE verdicts (
  sequence INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  base TEXT NOT NULL,
  heads TEXT NOT NULL,
  verdict TEXT NOT NULL,
  fresh INTEGER NOT NULL,
  at INTEGER NOT NULL,
  log TEXT,
  warnings TEXT NOT NULL
);
CREATE INDEX verdictsByKey ON verdicts (key);
`;
