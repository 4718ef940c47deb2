import type { MessageKind } from "../../protocol/mail.ts";
import type { Input } from "../../protocol/table.ts";
import type { Draft } from "../draft.ts";
import { refuseField } from "../refusal.ts";
import { deliveryTerms, maySee, recipientsOf } from "./addressing.ts";
import { type Braking, brake, type ChainState } from "./brakes.ts";
import type { Raised } from "./chains/alarms.ts";
import { type Addressee, chainOf, type MessageRow, type Recipient } from "./model.ts";

type Letter = Input<"sendMessage">;

/** Kinds that are replies even without `replyTo`. */
const REPLIES: readonly MessageKind[] = ["answer", "close", "ack"];

/** What the board knows when an agent sends. */
export interface SendFacts {
  addressees: Addressee[];
  /** The message named by `replyTo`, or else the one that opened the sender's turn. */
  cause: MessageRow | undefined;
  chain: ChainState | undefined;
  /** The oldest ask from the addressee that the sender has read and not answered. */
  owedAskId: number | null;
}

export interface Sending {
  message: Omit<MessageRow, "id" | "recipients">;
  deliveries: (Recipient & { wakes: boolean; counted: boolean })[];
  /** Whether the chain's brakes hold it. Absent where they do not apply. */
  chainHeld: boolean | undefined;
  raised: Raised[];
  /** The ask that needs no more reply: from the sender alone, or from anyone once its asker closes it. */
  settles: { askId: number; by: string | undefined } | undefined;
}

function expectAsked(letter: Letter, { cause, owedAskId }: SendFacts): void {
  if (!cause || cause.kind === "ask") return;
  const implied = REPLIES.includes(letter.kind) && letter.to === cause.sender && owedAskId === null;
  if (letter.replyTo === undefined && !implied) return;
  refuseField("forbidden", "replyTo", `message ${cause.id} is not an ask, and the policy replyOnlyWhenAsked is on.`, {
    hint: "Send nothing: that message needs no reply.",
  });
}

function settledAsk(sender: string, { kind, replyTo }: Letter, { cause, owedAskId }: SendFacts): Sending["settles"] {
  if (kind === "ack") return undefined;
  if (replyTo === undefined)
    return REPLIES.includes(kind) && owedAskId !== null ? { askId: owedAskId, by: sender } : undefined;
  if (cause?.kind !== "ask") return undefined;
  return { askId: cause.id, by: cause.sender === sender && kind === "close" ? undefined : sender };
}

/** Decides who gets a message, where it stands in its chain, and whether it is held. */
export function send({ actor, policy, now }: Draft, letter: Letter, sendFacts: SendFacts): Sending {
  const { cause, chain } = sendFacts;
  const recipients = recipientsOf(actor, letter.to, sendFacts.addressees);
  if (letter.replyTo !== undefined && !(cause && maySee(actor, cause)))
    refuseField("not_found", "replyTo", `you have no message ${letter.replyTo}.`);
  const byAgent = actor.role !== "operator";
  if (byAgent && policy.replyOnlyWhenAsked) expectAsked(letter, sendFacts);

  const braking: Braking | undefined = byAgent && cause && chain ? brake(policy, cause, chain) : undefined;
  const heldBy = braking?.held ? "chain" : byAgent && !policy.mailDelivery ? "policy" : null;
  return {
    message: {
      ...{ rootId: cause ? chainOf(cause) : null, causeId: cause?.id ?? null, replyTo: letter.replyTo ?? null },
      ...{ hop: (cause?.hop ?? 0) + 1, idleHops: braking?.idleHops ?? 1 },
      ...{ sender: actor.name, origin: byAgent ? "agent" : "operator", address: letter.to, kind: letter.kind },
      ...{ taskId: letter.taskId ?? null, sentAt: now, heldBy, droppedAt: null, body: letter.body },
    },
    deliveries: recipients.map((recipient) => ({
      ...{ name: recipient.name, postedAt: heldBy ? null : now, readAt: null, handledAt: null },
      ...deliveryTerms(actor, recipient, letter.kind),
    })),
    chainHeld: braking?.held,
    raised: braking?.raised ?? [],
    settles: settledAsk(actor.name, letter, sendFacts),
  };
}
