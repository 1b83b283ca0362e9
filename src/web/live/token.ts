// The token stays in this origin's storage. A cookie would also go to the apps, which share the site.
import { shared } from "./shared.ts";

const KEY = "slipway-token";

export const storedToken = (): string | null => localStorage.getItem(KEY);

/** `lost` says why there is no token, unless the user signed out. */
const [useSignIn, setSignIn] = shared<{ token: string | null; lost?: string }>({ token: storedToken() });
addEventListener("storage", () => setSignIn({ token: storedToken() }));

export { useSignIn };

export function storeToken(token: string | null, lost?: string): void {
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);
  setSignIn({ token, lost });
}
