import type { BudgetInput } from "../../worker/protocol/contract.ts";
import type { Night, NightTask } from "../../worker/protocol/review.ts";
import { isHold } from "../../worker/protocol/tasks.ts";
import { type Client, isRefusal, type Output, type Problem } from "../sdk/index.ts";

export type Waiting = Night["waiting"][number];
/** One stop of the walk: something that waits, or a task that landed. */
export type Stop = { task: NightTask; waiting?: Waiting };

/** The person who walks through the night. Each question resolves to undefined when they back out. */
export interface Reviewer {
  introduce(stop: Stop, place: { number: number; of: number }): void;
  choose(labels: string[]): Promise<number | undefined>;
  ask(question: string, optional?: boolean): Promise<string | undefined>;
  confirm(question: string): Promise<boolean>;
  showDiff(id: number): Promise<void>;
  showLog(id: number): Promise<void>;
  report(outcome: Outcome): void;
}

export type Outcome =
  | { id: number; followUp: Output<"sendBack"> | Output<"revert"> }
  | { id: number; decided: Output<"approve"> }
  | { id: number; refused: Problem };

/** `act` resolves to an outcome, to `next` to leave the task as it is, or to nothing to stay at it. */
type Choice = [label: string, act: () => Promise<Outcome | "next" | undefined>];

const MEASURES = ["steps", "mutations", "seconds", "tokens", "usd"] as const;

/** Twice what was spent, of each budget that is used up. */
async function doubledBudget(board: Client, id: number): Promise<BudgetInput> {
  const { spent, contract } = (await board.getTask({ id })).task;
  const usedUp = MEASURES.filter((measure) => spent[measure] >= (contract.budget[measure] ?? Infinity));
  return Object.fromEntries(
    usedUp.map((measure) => [measure, measure === "usd" ? 2 * spent.usd : Math.ceil(2 * spent[measure])]),
  );
}

function choicesAt(board: Client, reviewer: Reviewer, { task, waiting }: Stop): Choice[] {
  const { id } = task;
  const question = waiting?.question;
  // The decision is about what was shown, and is refused if that has changed since.
  const seen = { id, ifMatch: task.etag };
  const decided = async (reply: Promise<Output<"approve">>): Promise<Outcome> => ({ id, decided: await reply });
  const sendBack = async (remark: string | undefined): Promise<Outcome | undefined> => {
    if (!remark) return undefined;
    const budget = waiting ? Object.entries(await doubledBudget(board, id)) : [];
    const totals = budget.map(([measure, total]) => `${total} ${measure}`).join(" and ");
    if (budget.length > 0 && !(await reviewer.confirm(`Its budget is spent. Raise it to ${totals}?`))) return undefined;
    const raised = budget.length > 0 ? Object.fromEntries(budget) : undefined;
    return { id, followUp: await board.sendBack({ ...seen, remark, budget: raised }) };
  };
  const revert = async (): Promise<Outcome | undefined> => {
    const reason = await reviewer.ask("Why take it out? You may leave this empty.", true);
    return reason === undefined
      ? undefined
      : { id, followUp: await board.revert({ ...seen, reason: reason || undefined }) };
  };
  const cancel = async (): Promise<Outcome | undefined> =>
    (await reviewer.confirm(`Cancel task ${id} and all that is open below it?`))
      ? decided(board.cancel(seen))
      : undefined;

  // What changes nothing comes first, so that Enter alone decides nothing.
  const pass: Choice = [waiting ? "Decide later" : "Keep it", async () => "next"];
  const looks: Choice[] = [
    ["Show the diff", () => reviewer.showDiff(id).then(() => undefined)],
    ["Show what the agent did", () => reviewer.showLog(id).then(() => undefined)],
  ];
  const back: Choice = [
    question ? "Answer in your own words" : "Send it back",
    async () => sendBack(await reviewer.ask(question ? "Your answer" : "What should change?")),
  ];
  if (!waiting) return [pass, ...looks, back, ["Revert it", revert]];
  if (task.status === "proposed")
    return [pass, ["Approve it", () => decided(board.approve(seen))], ["Reject it", () => decided(board.reject(seen))]];
  const answers = (question?.options ?? []).map((option): Choice => [`Answer: ${option}`, () => sendBack(option)]);
  const accepts: Choice[] = isHold(waiting.reason)
    ? [["Accept it", () => decided(board.resolve({ ...seen, action: "accept" }))]]
    : [];
  return [pass, ...looks, ...accepts, ...answers, back, ["Cancel it", cancel]];
}

/** What waits for a decision on a task, and then what landed and has not been sent back or reverted. */
export function stopsOf({ waiting, landed }: Night): Stop[] {
  const asks = waiting.flatMap((item) =>
    item.task && !item.taskIds && ["question", "escalation", "proposal"].includes(item.kind)
      ? { task: item.task, waiting: item }
      : [],
  );
  return [...asks, ...landed.filter(({ followUp, reverts }) => !followUp && !reverts).map((task) => ({ task }))];
}

/** Takes the reviewer through the stops, until the last or until they back out. */
export async function walkThrough(board: Client, stops: Stop[], reviewer: Reviewer): Promise<void> {
  for (const [index, stop] of stops.entries()) {
    reviewer.introduce(stop, { number: index + 1, of: stops.length });
    const choices = choicesAt(board, reviewer, stop);
    for (let settled = false; !settled; ) {
      const choice = choices[(await reviewer.choose(choices.map(([label]) => label))) ?? -1];
      if (!choice) return;
      const outcome = await choice[1]().catch((error: unknown): Outcome => {
        if (!isRefusal(error)) throw error;
        return { id: stop.task.id, refused: error.problem };
      });
      if (typeof outcome === "object") reviewer.report(outcome);
      const refused = typeof outcome === "object" && "refused" in outcome ? outcome.refused.code : undefined;
      settled = refused ? refused === "version_changed" || refused === "wrong_status" : outcome !== undefined;
    }
  }
}
