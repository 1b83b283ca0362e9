// The user's own proxy, through which an allowed request goes on. The step never learns its address or its password.
import { goesDirect, withScheme } from "../../host/proxy.ts";
import type { NetworkSettings } from "../../rigs/network-settings.ts";
import type { Destination } from "./host-list.ts";

/** The first of these settings that has a value, as a variable in either case or else as one of npm's. */
function settingOf({ variables, npmrc }: NetworkSettings, names: string[], npmKeys: string[]): string | undefined {
  const variable = (name: string) => variables[name] ?? variables[name.toUpperCase()];
  const ofNpm = (key: string) => variable(`npm_config_${key.replace("-", "_")}`) ?? npmrc[key];
  return [...names.map(variable), ...npmKeys.map(ofNpm)].find((value) => value && !/^(false|null)$/.test(value));
}

export function upstreamFor(
  network: NetworkSettings,
  { host, port }: Destination,
  isHttp: boolean,
): string | undefined {
  if (goesDirect(settingOf(network, ["no_proxy"], ["noproxy"]) ?? "", host, port)) return undefined;
  const url = isHttp
    ? settingOf(network, ["http_proxy", "all_proxy"], ["proxy"])
    : settingOf(network, ["https_proxy", "all_proxy", "http_proxy"], ["https-proxy", "proxy"]);
  return url && withScheme(url);
}
