export const STANDING = `
ALTER TABLE submissions ADD COLUMN lane TEXT;

CREATE TABLE trialMembers (
  submissionId INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
  trialId INTEGER NOT NULL,
  PRIMARY KEY (submissionId, trialId)
) WITHOUT ROWID;
INSERT OR IGNORE INTO trialMembers
  SELECT submissions.id, trials.id FROM trials, json_each(members) JOIN submissions ON submissions.id = value;

CREATE TABLE tips (
  id INTEGER PRIMARY KEY REFERENCES rigs ON DELETE CASCADE,
  "commit" TEXT NOT NULL,
  failure TEXT
);
`;
