import type { Message } from "../../../worker/protocol/mail.ts";
import { mailText } from "../../../worker/protocol/mail-text.ts";
import type { Output } from "../../../worker/protocol/table.ts";
import { details, next } from "../../common/terminal/details.ts";
import { badge, relative, spaced } from "../../common/terminal/format.ts";
import type { Line } from "../../common/terminal/print.ts";
import { table } from "../../common/terminal/table.ts";

export function stateOf({ droppedAt, held, readAt }: Message): string {
  if (droppedAt !== null) return "dropped";
  return held ? "held" : readAt === null ? "unread" : "read";
}

export function showSent({ message }: Output<"sendMessage">): Line[] {
  const { id, to, held, heldBy } = message;
  if (!held) return [`Sent message ${id} to ${to}.`];
  return [
    `Message ${id} to ${to} is held by its ${heldBy}, until an operator lets it through.`,
    next("Do not send it again. Go on with your work."),
  ];
}

export function showInbox({ messages }: Output<"inbox">): Line[] {
  const last = messages.at(-1);
  if (!last) return ["No mail."];
  const ask = messages.find(({ kind }) => kind === "ask");
  const reply = ask && `Answer with \`muster send ${ask.from} TEXT --kind answer --reply-to ${ask.id}\`.`;
  return [
    mailText(messages),
    "",
    next(spaced(reply, `This mail comes again until you run \`muster inbox --handled-through ${last.id}\`.`)),
  ];
}

export function showMessages({ messages }: Output<"listMessages">): Line[] {
  if (messages.length === 0) return ["No messages."];
  const rows = messages.map((message) => {
    const { id, chainId, from, to, kind, sentAt, body } = message;
    return [id, chainId, from, to, kind, badge(stateOf(message)), relative(sentAt), body];
  });
  return table(["ID", "CHAIN", "FROM", "TO", "KIND", "STATE", "SENT", "BODY"], rows);
}

export function showMessage({ message }: Output<"getMessage">): Line[] {
  const recipients = message.recipients.map(({ name, readAt, handledAt, owesReply }) =>
    spaced(
      name,
      readAt ? `read it ${relative(readAt)}` : "has not read it",
      handledAt && "and handled it",
      owesReply && "(owes a reply)",
    ),
  );
  return details([
    ["message", `${message.id} (${message.kind}), ${stateOf(message)}`],
    ["from", `${message.from} (${message.origin}), ${relative(message.sentAt)}`],
    ["to", message.to],
    ["task", message.taskId],
    ["reply to", message.replyTo],
    ["chain", `${message.chainId}, hop ${message.hop}`],
    ["recipients", recipients],
    ["body", message.body],
  ]);
}
