import type { Message } from "../../../worker/protocol/mail.ts";
import { next } from "../../common/terminal/details.ts";
import { count, relative } from "../../common/terminal/format.ts";
import { type Line, styled } from "../../common/terminal/print.ts";
import { safeText } from "../../common/terminal/safe.ts";
import { stateOf } from "./mail.ts";

function showEntry(message: Message): Line[] {
  const { id, kind, from, to, hop, causeId, sentAt, body, held } = message;
  const place = causeId === null ? "root" : `hop ${hop}, after ${causeId}`;
  return [
    [
      styled("bold", `${id} ${kind} from ${from} to ${to}`),
      styled("dim", ` (${place}, ${relative(sentAt)}) `),
      styled(held ? "red" : "dim", stateOf(message)),
    ],
    // Indented, so that a body cannot pose as another message.
    ...safeText(body)
      .split("\n")
      .map((line) => `    ${line}`),
  ];
}

export function showThread(messages: Message[]): Line[] {
  const held = messages.filter((message) => message.held);
  const command = `muster chains ${held[0]?.chainId}`;
  const advice = `${count(held.length, "message")} held. Deliver with \`${command} --release\`, or use --drop.`;
  return [...messages.flatMap(showEntry), ...(held.length > 0 ? ["", next(advice)] : [])];
}
