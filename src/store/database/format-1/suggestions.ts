export const SUGGESTIONS = `
CREATE TABLE rankings (
  projectId TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
  generation INTEGER NOT NULL,
  goals TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 1,
  PRIMARY KEY (projectId, generation)
);

CREATE TABLE ranking_calls (
  day TEXT PRIMARY KEY,
  calls INTEGER NOT NULL
);
`;
