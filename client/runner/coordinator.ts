import type { AttentionItem } from "../../worker/protocol/attention.ts";
import { LIMITS } from "../../worker/protocol/limits.ts";
import { say } from "./log.ts";
import { runTurn, wakingMail } from "./mail.ts";
import type { Slot } from "./slot.ts";

/** Events of work going well, which never leave anything to decide. */
const ROUTINE = /^(step\.|spend\.|notes\.|allocation\.(granted|reread|requested))/;
/** As many as the `resume` text lists. */
const ITEMS_SHOWN = 50;

/** Starting a model for what only an operator may decide would cost money and change nothing. */
async function isForOperator({ board }: Slot, { kind, taskId }: AttentionItem): Promise<boolean> {
  if (kind === "runner") return true;
  if (taskId === undefined || !["question", "escalation", "proposal"].includes(kind)) return false;
  const { waitingOn } = (await board.getTask({ id: taskId })).task;
  return waitingOn.some(({ gate, who }) => (gate === "approval" || gate === "escalation") && who === "operator");
}

/** Starts the command if there is mail, or an item that no earlier run was shown. Returns whether to look again. */
async function decide(slot: Slot, shown: Set<string>): Promise<boolean> {
  const { items } = await slot.board.attention({ limit: ITEMS_SHOWN });
  const fresh: AttentionItem[] = [];
  for (const item of items.filter(({ key }) => !shown.has(key))) {
    if (await isForOperator(slot, item)) shown.add(item.key);
    else fresh.push(item);
  }
  const mail = await wakingMail(slot);
  // The board also writes of each item, and the item has been judged above.
  const news = mail.filter(
    ({ origin, kind, taskId }) =>
      kind !== "ack" && !(origin === "board" && items.some((item) => item.taskId === taskId)),
  );
  if (fresh.length + news.length === 0) {
    if (mail.length > 0) await slot.board.inbox({ handledThrough: mail.at(-1)?.id, limit: 0 });
    return mail.length > 0;
  }
  say(slot.name, `deciding on ${fresh.length} new item(s) and ${mail.length} message(s)`);
  if (await runTurn(slot, mail)) for (const { key } of fresh) shown.add(key);
  return true;
}

/** Waits for an event that may need a decision, or for a whole quiet wait, since time alone can make one. */
async function waitForNews({ board, runner }: Slot, from: number): Promise<number> {
  for (let after = from; ; ) {
    const query = { after, limit: 500, waitSeconds: LIMITS.waitSeconds };
    const { events, next, head } = await board.listEvents(query, { signal: runner.closing });
    if (events.length === 0 || events.some(({ type }) => !ROUTINE.test(type))) return head;
    after = next;
  }
}

export async function coordinateUntilClosed(slot: Slot): Promise<void> {
  const { name, runner, outage } = slot;
  const shown = new Set<string>();
  let { head } = await slot.board.listEvents({ limit: 1 });
  await runner.repeat(outage, async () => {
    const { finished } = runner;
    if (await decide(slot, shown)) {
      runner.finished += 1;
      await outage.wait(runner.closing);
    } else if (runner.limits.drain) await runner.restWhileDraining(name, finished);
    else head = await waitForNews(slot, head);
  });
}
