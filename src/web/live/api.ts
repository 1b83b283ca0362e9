import { spelledOut } from "../format.ts";
import { storedToken, storeToken } from "./token.ts";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint = "",
  ) {
    super(message);
  }
}

export const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError
    ? error
    : new ApiError("unreachable", "Slipway did not answer.", "Check that `slipway serve` is still running.");

interface Options {
  readonly method?: "POST" | "DELETE";
  readonly body?: object;
  readonly signal?: AbortSignal;
  readonly token?: string;
}

/** A token that the server refuses is forgotten, which brings up the sign-in form. */
export async function request(path: string, { method, body, signal, token }: Options = {}): Promise<Response> {
  const sent = token ?? storedToken();
  const headers = { authorization: `Bearer ${sent}`, ...(body && { "content-type": "application/json" }) };
  const response = await fetch(`/v1${path}`, { method, headers, signal, body: JSON.stringify(body) });
  if (response.ok) return response;
  if (response.status === 401 && sent === storedToken())
    storeToken(null, "The server no longer accepts the token that you signed in with.");
  const { error } = await response.json();
  throw new ApiError(error.code, spelledOut(error.message), spelledOut(error.hint));
}

const shown = (_key: string, value: unknown): unknown =>
  typeof value === "string" ? spelledOut(value.replaceAll("\r\n", "\n")) : value;

/** Every text of the answer comes ready to show. */
export const call = async <Data>(path: string, options?: Options): Promise<Data> =>
  JSON.parse(await (await request(path, options)).text(), shown).data;
