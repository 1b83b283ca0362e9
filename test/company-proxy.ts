import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/**
 * The user's own proxy, which answers for packages.example.test itself, so that the name is never looked up.
 * It refuses any other password, and hangs up on the user "cut".
 */
export async function companyProxy(world, answer) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(world.env.HOME, name));
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=packages.example.test";
  execFileSync("openssl", [...words.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const site = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
  const [asked, logins] = [new Set(), []];
  function loginOf({ url, headers }) {
    // git asks without a password first.
    if (!headers["proxy-authorization"]) return "";
    logins.push(atob(headers["proxy-authorization"].slice("Basic ".length)));
    asked.add(`${url} ${logins.at(-1)}`);
    return logins.at(-1);
  }
  const proxy = createServer((request, response) =>
    loginOf(request) === "me:hunter2" ? answer(request, response) : response.writeHead(407).end(),
  ).on("connect", (request, socket) => {
    const login = loginOf(request);
    if (login.startsWith("cut:")) return socket.end();
    if (login !== "me:hunter2")
      return socket.end(
        "HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n",
      );
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    return site.emit("connection", socket);
  });
  return { url: `http://me:hunter2@127.0.0.1:${await listening(proxy)}`, cert, asked, logins };
}
