import type { Brief, Related } from "../../worker/protocol/brief.ts";
import type { Json } from "../../worker/protocol/common.ts";
import type { Input } from "../../worker/protocol/table.ts";
import type { Status, Task } from "../../worker/protocol/tasks.ts";
import { type AnyKind, isKindLabel, parseField } from "./kinds.ts";
import { iterate } from "./lists.ts";
import type { Methods } from "./methods.ts";

/** How a child ended. Only one that is done has an output. */
export type ChildResult<In = Json, Out = Json> = { id: number; title: string; input: In; summary: string | null } & (
  | { status: "done"; output: Out; reason?: undefined }
  | { status: Exclude<Status, "done"> | "invalid"; output?: undefined; reason: string | null }
);

type Children = Input<"spawn">["tasks"];

/** Children take their parent's labels unless they set their own. A kind is no such label, on either side. */
export function withParentsLabels(children: Children, parentLabels: string[]): Children {
  const inherited = parentLabels.filter((label) => !isKindLabel(label));
  return children.map((child) => {
    const { labels = [] } = child;
    const setsOwn = child.labels?.length === 0 || !labels.every(isKindLabel);
    return setsOwn ? child : { ...child, labels: [...labels, ...inherited] };
  });
}

function relatedOf({ id, title, status, labels, contract, output, result }: Task): Related {
  return { id, title, status, labels, input: contract.input, output, summary: result?.summary, commit: null };
}

/** Every child, whole. The board is asked only for those that the brief had no room for. */
async function allChildren(board: Methods, { children, omitted, taskId }: Brief): Promise<Related[]> {
  const whole = new Map(children.filter((child) => !child.omitted).map((child) => [child.id, child]));
  if (whole.size === children.length && !omitted.some(({ field }) => field === "children")) return children;
  const all: Related[] = [];
  for await (const task of iterate(board, "listTasks", { parent: taskId, limit: 50 }))
    all.push(whole.get(task.id) ?? relatedOf(task));
  return all;
}

async function resultOf(board: Methods, child: Related, kind?: AnyKind): Promise<ChildResult<unknown, unknown>> {
  const { id, title } = child;
  const survivor = child.status === "duplicate" && (await board.getTask({ id })).task.duplicateOf;
  // A twin did its work for it.
  const ended = survivor ? relatedOf((await board.getTask({ id: survivor })).task) : child;
  const { status, output = null, summary = null, reason = null } = ended;
  const known = { id, title, input: child.input ?? null, summary };
  try {
    const input = kind ? await parseField(kind, "input", known.input) : known.input;
    if (status !== "done") return { ...known, input, status, reason };
    return { ...known, input, status, output: kind ? await parseField(kind, "output", output) : output };
  } catch (error) {
    // As when an operator marked it done by hand.
    return { ...known, status: "invalid", reason: (error as Error).message };
  }
}

export async function childResults(
  board: Methods,
  brief: Brief,
  kind?: AnyKind,
): Promise<ChildResult<unknown, unknown>[]> {
  const children = (await allChildren(board, brief)).filter(({ labels }) => !kind || labels?.includes(kind.label));
  return Promise.all(children.toSorted((a, b) => a.id - b.id).map((child) => resultOf(board, child, kind)));
}
