import { isHold } from "../../../worker/protocol/tasks.ts";
import type { AttentionItem, Status } from "../../sdk/index.ts";
import { useProject } from "../board/project.ts";
import { type Pages, usePages } from "../board/reads.ts";
import type { Target } from "../tasks/decisions.tsx";
import { words } from "../ui/format.ts";

/** Some items arrive by time alone, with no event. */
const REREAD_MS = 60_000;

/** An escalation for an unsettled effect stays out of the list until that effect, which is listed, is settled. */
export function withoutDoubles(items: AttentionItem[]): AttentionItem[] {
  const unsettled = new Set(items.flatMap(({ kind, taskId }) => (kind === "effect" ? taskId : [])));
  return items.filter(({ reason, taskId }) => reason !== "unsettled_effect" || !unsettled.has(taskId));
}

export function useAttention(): Pages<AttentionItem> {
  const input = { limit: 100, project: useProject() };
  const pages = usePages("attention", input, (reply) => reply.items, { refetchInterval: REREAD_MS });
  return { ...pages, data: pages.data && withoutDoubles(pages.data) };
}

export interface Group {
  key: string;
  title: string;
  /** What its escalations have in common. */
  cause?: string;
  items: AttentionItem[];
}

const KINDS: Record<string, { title: string; status?: Status }> = {
  restore: { title: "Restore" },
  budget: { title: "Daily budgets" },
  storage: { title: "Storage" },
  runner: { title: "Runners" },
  schedule: { title: "Schedules" },
  late: { title: "Late", status: "queued" },
  held: { title: "Held work" },
  alarm: { title: "Chain alarms" },
  question: { title: "Questions", status: "escalated" },
  escalation: { title: "Escalations", status: "escalated" },
  effect: { title: "Unsettled effects" },
  proposal: { title: "Proposals", status: "proposed" },
  verification: { title: "No verifier has taken these", status: "verifying" },
  stranded: { title: "Stranded", status: "queued" },
};

/** Held work is an escalation too, but is looked at one by one. */
function kindOf({ kind, reason }: AttentionItem): string {
  return kind === "escalation" && isHold(reason) ? "held" : kind;
}

/** Each task that an item stands for, with the etag that it was listed with. */
export function targetsOf({ taskId, etag, taskIds, etags }: AttentionItem): Target[] {
  const tags = etags ?? [etag];
  return (taskIds ?? [taskId as number]).map((id, index) => ({ id, ifMatch: tags[index] as string }));
}

/** The status of an item's task, for the kinds that can be decided in bulk. */
export function statusOf(item: AttentionItem): Status | undefined {
  return KINDS[kindOf(item)]?.status;
}

/** Escalations share a cause when they have one reason, and details that differ only in their numbers. */
function causeOf({ reason, detail }: AttentionItem): string {
  return `${reason} ${detail.replace(/\d+/g, "0")}`;
}

export function groupsOf(items: AttentionItem[]): Group[] {
  const causes = Map.groupBy(
    items.filter((item) => kindOf(item) === "escalation"),
    causeOf,
  );
  const shared = (item: AttentionItem): boolean =>
    item.kind === "escalation" && (causes.get(causeOf(item))?.length ?? 0) > 1;
  return [...Map.groupBy(items, (item) => (shared(item) ? causeOf(item) : kindOf(item)))].map(([key, members]) => {
    const first = members[0] as AttentionItem;
    return shared(first)
      ? { key, title: `Escalations: ${words(first.reason ?? "").toLowerCase()}`, cause: first.detail, items: members }
      : { key, title: KINDS[key]?.title ?? words(first.kind), items: members };
  });
}
