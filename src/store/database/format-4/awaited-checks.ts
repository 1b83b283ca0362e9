export const AWAITED_CHECKS = `
ALTER TABLE submissions ADD COLUMN awaitedChecks TEXT;
`;
