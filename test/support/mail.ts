import { NOBODY, withSighting } from "../../worker/rules/presence.ts";
/** Sends, and returns the message. */
export async function say(from, to, kind = "fyi", fields = {}) {
  return (await from.sendMessage({ to: to.name ?? to, kind, body: `${kind} for you`, ...fields })).message;
}

/** Reads an inbox and acknowledges what came. */
export async function collect(agent) {
  const { messages } = await agent.inbox();
  if (messages.length > 0) await agent.inbox({ handledThrough: messages.at(-1).id, limit: 0 });
  return messages;
}

export async function crew(board, role, count) {
  const agents = [];
  while (agents.length < count) agents.push(await board.agent(role));
  return agents;
}

/** A doorbell that lets no time pass. It notes each wait, and runs `meanwhile` during the first. */
export function stillBell() {
  const bell = {
    waits: [],
    rung: [],
    meanwhile: undefined,
    known: NOBODY,
    sight: async (sighting) => {
      bell.known = withSighting(bell.known, sighting);
    },
    presence: async () => bell.known,
    ring: async (news) => void bell.rung.push(news),
    async wait(interest) {
      bell.waits.push(interest);
      const { meanwhile, rung } = bell;
      const before = rung.length;
      bell.meanwhile = undefined;
      await meanwhile?.();
      return rung.slice(before).some(({ agents }) => agents.some((name) => interest.names.includes(name)));
    },
  };
  return bell;
}
