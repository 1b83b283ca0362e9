import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { oneLine } from "../../host/values/text.ts";
import type { Settings } from "../../settings/settings.ts";

type ModelSettings = NonNullable<Settings["model"]>;
type Provider = NonNullable<ModelSettings["provider"]>;

export interface Endpoint {
  readonly label: string;
  readonly provider: Provider;
  readonly name: string;
  readonly url: string;
  readonly key: string | undefined;
}

const MAKERS: Partial<Record<Provider, { url: string; variable: string }>> = {
  anthropic: { url: "https://api.anthropic.com/v1", variable: "ANTHROPIC_API_KEY" },
  openai: { url: "https://api.openai.com/v1", variable: "OPENAI_API_KEY" },
};

/** A maker's usual key goes only to that maker's own address. */
export const keyVariable = ({ provider, base_url, api_key_env }: ModelSettings): string | undefined =>
  api_key_env ?? (provider && !base_url ? MAKERS[provider]?.variable : undefined);

export function endpointOf(host: Host, provider: Provider, model: ModelSettings): Endpoint {
  const { name = "", base_url = MAKERS[provider]?.url ?? "" } = model;
  const address = new URL(base_url);
  const label = oneLine(`${name} at ${address.host}`);
  const variable = keyVariable(model);
  const key = variable && host.env[variable]?.trim();
  if (variable && !/^[!-~]+$/.test(key ?? "")) {
    const message = `The model (${label}) needs a key in ${variable}, which ${key ? "holds something else" : "is not set"}.`;
    throw refusal("no_model_key", message, `Set ${variable} to the key, and run the command again.`);
  }
  const url = address.origin + (address.pathname.replace(/\/+$/, "") || "/v1");
  return { label, provider, name, url, key };
}
