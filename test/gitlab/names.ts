import { Reply } from "../stand-in/server.ts";

export const PROJECT_ID = 7;
export const FORK_ID = 8;
export const USERS = [
  { id: 1, username: "gate", role: 40 },
  { id: 2, username: "author", role: 30 },
  { id: 3, username: "reviewer", role: 30 },
];
export const tokenOf = (username) => `token-of-${username}`;
export const failure = (status, message) => new Reply(status, { message });
