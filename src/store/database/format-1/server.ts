export const SERVER = `
CREATE TABLE server (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  pid INTEGER NOT NULL,
  url TEXT NOT NULL,
  port INTEGER NOT NULL,
  background INTEGER NOT NULL,
  stopping INTEGER NOT NULL DEFAULT 0
);
`;
