import { publish, type WordingInput } from "../../../operations/forges/offer.ts";
import type { Run } from "../../command.ts";
import { offerSentence } from "./sentence.ts";

export const run: Run<WordingInput & { remote?: string }> = async (cli) => {
  const data = await publish(cli, cli.options);
  if (data.outcome !== "nothing") return { data, text: data.request.url, hint: offerSentence(data) };
  return { data, text: `Nothing to publish: ${data.target} of ${data.identity} has all that has landed.` };
};
