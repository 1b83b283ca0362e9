import * as z from "zod/mini";
import { grantedPath, table, text, variableName, webAddress, wholeNumber } from "./typed-file.ts";

const address = z
  .string()
  .check(
    z.trim(),
    z.regex(/^([\w.-]+|\[[\da-f:]+\]):\d{1,5}$/i, 'must be a host and a port, such as "127.0.0.1:7233"'),
  );

export const temporal = table({
  address,
  namespace: z._default(text, "default"),
  task_queue: z._default(text, "slipway"),
  slots: z._default(wholeNumber(1, 1024), 8),
  tls: z.optional(z.boolean()),
  tls_ca: z.optional(grantedPath),
  tls_cert: z.optional(grantedPath),
  tls_key: z.optional(grantedPath),
  api_key_env: z.optional(variableName),
  serve_url: z.optional(webAddress("http://runner.example.test:7447")),
}).check(
  z.refine(
    ({ tls_cert, tls_key }) => (tls_cert === undefined) === (tls_key === undefined),
    "needs both `tls_cert` and `tls_key`, or neither",
  ),
  z.refine(
    ({ tls, tls_ca, tls_cert }) => tls !== false || (tls_ca ?? tls_cert) === undefined,
    "names a certificate, so it cannot have `tls = false`",
  ),
);

export type TemporalSettings = z.output<typeof temporal>;
