import { ROLES, type Role } from "../../protocol/agents.ts";
import { type MessageKind, ROLE_PREFIX } from "../../protocol/mail.ts";
import { ACTORS } from "../../protocol/operation.ts";
import { refuseField } from "../refusal.ts";
import type { Addressee, MessageRow } from "./model.ts";

const MAY_MESSAGE: Record<Role, readonly Role[]> = {
  worker: ["worker", "verifier", "coordinator"],
  verifier: ["coordinator"],
  coordinator: ["worker", "verifier", "coordinator", "operator"],
  operator: ["worker", "verifier", "coordinator", "operator"],
  reporter: [],
  observer: [],
};

/** For ringing the doorbell after something rare. A waiter with no mail only goes back to waiting. */
export const EVERY_INBOX = ACTORS.map((role) => ROLE_PREFIX + role);

/** The role that an address names, if it names one. */
export function roleIn(address: string): string | undefined {
  return address.startsWith(ROLE_PREFIX) ? address.slice(ROLE_PREFIX.length) : undefined;
}

/** The addresses that reach this agent. */
export function addressesOf({ name, role }: Addressee): string[] {
  return [name, ROLE_PREFIX + role];
}

/** Who gets a message, out of the agents `found` at its address. */
export function recipientsOf(sender: Addressee, address: string, found: Addressee[]): Addressee[] {
  const named = roleIn(address);
  const role = named === undefined ? found[0]?.role : ROLES.find((known) => known === named);
  if (!role)
    refuseField("not_found", "to", `there is no ${named === undefined ? "agent" : "role"} called ${named ?? address}.`);
  const allowed = MAY_MESSAGE[sender.role];
  if (!allowed.includes(role)) {
    refuseField("forbidden", "to", `the role ${sender.role} may message ${allowed.join(", ")}, but not ${role}.`, {
      hint: "Message a coordinator. For a person's decision, escalate with a question.",
    });
  }
  if (found.length === 0) refuseField("not_found", "to", `no agent has the role ${role}.`);
  return named === undefined ? found : found.filter(({ name }) => name !== sender.name);
}

/** What a message of this kind means for one recipient. */
export function deliveryTerms(
  sender: Addressee,
  recipient: Addressee,
  kind: MessageKind,
): { wakes: boolean; counted: boolean; owesReply: boolean } {
  const wakes = kind !== "ack" && recipient.name !== sender.name;
  return {
    wakes,
    counted: wakes && sender.role !== "operator" && recipient.role !== "operator",
    owesReply: wakes && kind === "ask" && MAY_MESSAGE[recipient.role].includes(sender.role),
  };
}

/** Workers and verifiers see only their own mail, so that a verifier cannot be briefed around the role rules. */
export function seesAllMail({ role, projects = [] }: Addressee & { projects?: string[] }): boolean {
  return projects.length === 0 && role !== "worker" && role !== "verifier";
}

export function maySee(agent: Addressee, { sender, recipients }: MessageRow): boolean {
  return (
    seesAllMail(agent) ||
    sender === agent.name ||
    recipients.some(({ name, postedAt }) => name === agent.name && postedAt !== null)
  );
}
