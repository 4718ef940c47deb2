import type { Policy } from "../../protocol/policy.ts";
import type { Raised } from "./chains/alarms.ts";
import { chainOf, type MessageRow } from "./model.ts";

const MESSAGES_PER_HOP = 10;
const NOTED_HOPS = 6;

/** The chain that a message is about to continue. */
export interface ChainState {
  held: boolean;
  lastMessageId: number;
  idleMessages: number;
  /** The last message id there was when a member last made progress, or an operator released it. */
  movedAfter: number;
}

export interface Braking {
  idleHops: number;
  held: boolean;
  raised: Raised[];
}

export function idleMessagesAllowed({ idleHops }: Policy): number {
  return idleHops * MESSAGES_PER_HOP;
}

/** Begins the key of every alarm about this chain being held. */
export function heldKey(chainId: number): string {
  return `held_chain:${chainId}:`;
}

/** What the brakes make of an agent's message that `cause` set off. */
export function brake(policy: Policy, cause: MessageRow, chain: ChainState): Braking {
  const idleHops = cause.id <= chain.movedAfter ? 1 : cause.idleHops + 1;
  const idleMessages = chain.lastMessageId <= chain.movedAfter ? 1 : chain.idleMessages + 1;
  if (chain.held) return { idleHops, held: true, raised: [] };

  const id = chainOf(cause);
  const tooDeep = idleHops > policy.idleHops;
  if (tooDeep || idleMessages > idleMessagesAllowed(policy)) {
    const run = tooDeep ? `${idleHops - 1} hops` : `${idleMessages - 1} messages`;
    const alarm: Raised = {
      ...{ key: heldKey(id) + chain.lastMessageId, kind: "held_chain", level: "alarm", chainIds: [id] },
      title: `Chain ${id} is held`,
      detail: `It ran for ${run} with no progress by anyone in it. Release or drop its mail.`,
    };
    return { idleHops, held: true, raised: [alarm] };
  }
  const note: Raised = {
    ...{ key: `idle_chain:${id}`, kind: "idle_chain", level: "note", chainIds: [id] },
    title: `Chain ${id} ran for ${NOTED_HOPS} hops with no progress`,
    detail: "Real work often does, so this asks nothing of you.",
  };
  return { idleHops, held: false, raised: idleHops === NOTED_HOPS ? [note] : [] };
}
