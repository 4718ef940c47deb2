import { type Command, Option } from "commander";
import { connect } from "../../common/connect.ts";
import { wholeNumber } from "../../common/option-parsers.ts";
import { count } from "../../common/terminal/format.ts";
import { type Line, printJson, printLines } from "../../common/terminal/print.ts";
import { UserError } from "../../common/user-error.ts";
import type { Client, Message } from "../../sdk/index.ts";
import { allPages } from "../../sdk/pages.ts";
import { defineCommand } from "../define.ts";
import { pastValue } from "../input/times.ts";
import { showChainHealth } from "../views/chain-health.ts";
import { showThread } from "../views/thread.ts";

interface Options {
  since?: string;
  until?: string;
  release?: boolean;
  drop?: boolean;
  json?: boolean;
}

/** The whole chain that a message belongs to. */
async function readThread(board: Client, messageId: number): Promise<Message[]> {
  const { chainId } = (await board.getMessage({ id: messageId })).message;
  const pages = await allPages((paging) => board.listMessages({ chainId, ...paging }));
  return pages.flatMap(({ messages }) => messages);
}

async function run(id: number | undefined, { since, until, release, drop }: Options): Promise<[object, Line[]]> {
  if (id === undefined && (release || drop))
    throw new UserError("Name the chain: `muster messages --held` lists them.");
  if (id !== undefined && (since || until))
    throw new UserError("--since and --until are for the report: leave out the id.");
  const board = connect();
  if (id === undefined) {
    const health = await board.chainHealth({ since, until });
    return [health, showChainHealth(health)];
  }
  if (release) {
    const reply = await board.releaseMail({ id });
    return [reply, [`Released ${count(reply.released, "message")}.`]];
  }
  if (drop) {
    const reply = await board.dropMail({ id });
    return [reply, [`Dropped ${count(reply.dropped, "message")}.`]];
  }
  const messages = await readThread(board, id);
  return [{ messages }, showThread(messages)];
}

export function chainsCommand(program: Command): void {
  defineCommand(program, {
    usage: "chains",
    summary: "Report whether chains of messages die out, or show, release or drop one.",
    examples: ["muster chains", "muster chains --since 7d", "muster chains 31", "muster chains 31 --release"],
  })
    .argument("[id]", "A chain, to show as a thread.", wholeNumber(1))
    .option("--since <when>", "A date, a time, or an age such as 7d. Twelve weeks by default.", pastValue)
    .option("--until <when>", "The same; now by default.", pastValue)
    .option("--release", "Deliver the chain's held mail.")
    .addOption(new Option("--drop", "Never deliver the chain's held mail.").conflicts("release"))
    .option("--json", "Print the reply as JSON.")
    .action(async (id: number | undefined, options: Options) => {
      const [reply, lines] = await run(id, options);
      if (options.json) printJson(reply);
      else printLines(lines);
    });
}
