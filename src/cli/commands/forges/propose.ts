import { propose, type WordingInput } from "../../../operations/forges/offer.ts";
import type { Run } from "../../command.ts";
import { offerSentence } from "./sentence.ts";

export const run: Run<WordingInput> = async (cli) => {
  const data = await propose(cli, { ...cli.options, item: cli.args[0] });
  return { data, text: data.request.url, hint: offerSentence(data) };
};
