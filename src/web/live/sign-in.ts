import { say } from "../controls/toast.tsx";
import { ApiError, asApiError, request } from "./api.ts";
import { storedToken, storeToken } from "./token.ts";

/** Takes the token alone, or the whole link. It is kept only once the server has accepted it. */
export async function signIn(typed: string): Promise<void> {
  const token = new URLSearchParams(typed.split("#")[1]).get("token") ?? typed;
  if (!/^[ -~]+$/.test(token)) throw new ApiError("unauthorized", "That is not a token.");
  await request("/projects?limit=1", { token });
  storeToken(token);
}

/** Takes the token of a sign-in link out of the address, and so out of the tab's history. A wrong one replaces none. */
export async function signInFromAddress(): Promise<void> {
  const { hash } = location;
  if (!hash.startsWith("#token=")) return;
  history.replaceState(history.state, "", "#/");
  await signIn(hash).catch((thrown: unknown) => {
    const error = asApiError(thrown);
    const message = error.code === "unauthorized" ? "The token in that link is wrong." : error.message;
    if (storedToken() === null) storeToken(null, message);
    else say({ tone: "bad", message, hint: "You are still signed in with the earlier one." });
  });
}
