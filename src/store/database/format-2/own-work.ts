export const OWN_WORK = `
ALTER TABLE workspaces ADD COLUMN parentId INTEGER;
ALTER TABLE workspaces ADD COLUMN targetTip TEXT;
ALTER TABLE submissions ADD COLUMN lineage TEXT;
ALTER TABLE submissions ADD COLUMN includes TEXT;
ALTER TABLE submissions ADD COLUMN landedOn TEXT;
ALTER TABLE submissions ADD COLUMN endOrder INTEGER;
UPDATE submissions SET endOrder = ended.place
  FROM (SELECT id, row_number() OVER (ORDER BY endedAt, id) AS place FROM submissions WHERE endedAt IS NOT NULL) AS ended
  WHERE ended.id = submissions.id;
CREATE INDEX submissionsByEnd ON submissions (rigId, endOrder);
`;
