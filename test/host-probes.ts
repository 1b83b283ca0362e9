import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const commandOf = (pid) => {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
};

export const anyCommandNames = (text) => readdirSync("/proc").some((pid) => commandOf(pid).includes(text));

/** A `sleep` that no other process runs, and whether it is still running. */
export function markedSleep() {
  const seconds = `300.${String(Math.random()).slice(2, 12)}`;
  const pid = () => readdirSync("/proc").find((pid) => commandOf(pid) === `sleep\0${seconds}\0`);
  return { command: `sleep ${seconds}`, pid, isRunning: () => pid() !== undefined };
}

/** A server on the host's loopback, and a script that prints its answer. */
export async function loopbackServer() {
  const server = createServer((_, response) => response.end("from the host"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    fetch: `node -e 'fetch("${url}").then((r) => r.text()).then(console.log, (e) => console.log(e.cause.code))'`,
  };
}
