// Triggers, so that no writer can leave a change out. Only the last 20,000 are kept: twice a full queue.
export const HISTORY = `
CREATE INDEX trialsByEnd ON trials (rigId, endedAt) WHERE endedAt IS NOT NULL;

CREATE TABLE stateChanges (
  sequence INTEGER PRIMARY KEY,
  submissionId INTEGER NOT NULL,
  state TEXT NOT NULL
);
CREATE TRIGGER submissionAppears AFTER INSERT ON submissions BEGIN
  INSERT INTO stateChanges (submissionId, state) VALUES (new.id, new.state);
END;
CREATE TRIGGER submissionMoves AFTER UPDATE OF state ON submissions WHEN new.state != old.state BEGIN
  INSERT INTO stateChanges (submissionId, state) VALUES (new.id, new.state);
END;
CREATE TRIGGER stateChangesExpire AFTER INSERT ON stateChanges BEGIN
  DELETE FROM stateChanges WHERE sequence <= new.sequence - 20000;
END;
`;
