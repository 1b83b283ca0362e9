import { readFileSync } from "node:fs";
import type { Client, Connection } from "@temporalio/client";
import { explain, fault, type SlipwayError } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { expandHome } from "../../host/paths.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";
import { clientSdk } from "./sdk.ts";

export const NO_SERVER = "no_temporal_server";
export const CALL_FAILED = "temporal_failed";

/** gRPC's status codes. */
const STATUS = { notFound: 5, denied: 7, unauthenticated: 16 };
/** Cancelled, unknown, too slow, overloaded, aborted, broken off and unavailable. */
const PASSING = [1, 2, 4, 8, 10, 13, 14];

/** What both the runner's and the worker's connection take. An API key turns TLS on, unless `tls = false`. */
export function connectionOptions(host: Host, settings: TemporalSettings) {
  const { address, api_key_env: variable, tls_ca, tls_cert, tls_key } = settings;
  const read = (path: string): Buffer => {
    try {
      return readFileSync(expandHome(host.paths, path));
    } catch (error) {
      const message = `${host.paths.settings}: [temporal] names a file that cannot be read: ${explain(error).message}`;
      throw fault("bad_settings", message, "Correct that path; docs/workers.md lists the keys.");
    }
  };
  const apiKey = variable && host.env[variable]?.trim();
  if (variable && !/^[ -~]+$/.test(apiKey ?? "")) {
    const message = `${variable}, which should hold Temporal's API key, ${apiKey ? "holds something else" : "is not set"}.`;
    throw fault("no_api_key", message, `Set ${variable}, then run the command again.`);
  }
  const tls = (settings.tls ?? Boolean(apiKey || tls_ca || tls_cert)) && {
    serverRootCACertificate: tls_ca ? read(tls_ca) : undefined,
    clientCertPair: tls_cert && tls_key ? { crt: read(tls_cert), key: read(tls_key) } : undefined,
  };
  return { address, apiKey, tls };
}

/** Connects at the first call, and repeats no call by itself. Close the `connection` afterwards. */
export function openTemporal(host: Host, settings: TemporalSettings): { client: Client; connection: Connection } {
  const sdk = clientSdk(host);
  const connection = sdk.Connection.lazy({
    ...connectionOptions(host, settings),
    interceptors: [],
    channelArgs: { "grpc.max_reconnect_backoff_ms": 2000 },
  });
  return { connection, client: new sdk.Client({ connection, namespace: settings.namespace }) };
}

interface CallError {
  readonly code?: unknown;
  readonly name?: string;
  readonly details?: string;
  readonly cause?: CallError;
}

const statusOf = (error: CallError | undefined): CallError | undefined =>
  !error || typeof error.code === "number" ? error : statusOf(error.cause);

/** Words for a failed call. With the code `NO_SERVER`, the same call may work later. */
export function explainTemporal(error: unknown, { address, namespace }: TemporalSettings): SlipwayError {
  const status = statusOf(error as CallError);
  const words = clip(oneLine(status?.details?.replace(/ Resolution note: *$/, "") || explain(error).message), 400);
  if (
    (error as CallError).name === "NamespaceNotFoundError" ||
    (status?.code === STATUS.notFound && /namespace/i.test(words))
  ) {
    const message = `Temporal at ${address} has no namespace "${namespace}".`;
    return fault("no_temporal_namespace", message, "Create it there, or correct `namespace` under [temporal].");
  }
  if (status?.code === STATUS.denied || status?.code === STATUS.unauthenticated) {
    const hint = "Name a variable that holds a valid key in `api_key_env` under [temporal], then run `slipway stop`.";
    return fault("temporal_denied", `Temporal at ${address} refused this machine: ${words}`, hint);
  }
  if (status && !PASSING.includes(Number(status.code))) {
    return fault(CALL_FAILED, `Temporal at ${address} refused a call: ${words}`, "Try again.");
  }
  if (!status) return explain(error);
  const hint = "Start the server, or correct `address` and the TLS keys under [temporal].";
  return fault(NO_SERVER, `Temporal at ${address} does not answer: ${words.replace(/\.?$/, ".")}`, hint);
}

/** The same for the worker's connection, whose errors have words and no code. */
export function explainNative(error: unknown, settings: TemporalSettings): SlipwayError {
  const whole = explain(error).message;
  const details = /message: "([^"]+)"/.exec(whole)?.[1] ?? whole;
  const isDenied = /Unauthenticated|PermissionDenied|authentication credentials|not have permission/i.test(whole);
  const isMissing = /namespace.* not found/i.test(details);
  return explainTemporal({ details, code: isDenied ? STATUS.denied : isMissing ? STATUS.notFound : 14 }, settings);
}
