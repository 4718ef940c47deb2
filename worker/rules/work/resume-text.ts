import { mailText } from "../../protocol/mail-text.ts";
import type { PlannedTask } from "../../protocol/operations/work.ts";
import { quote } from "../../protocol/quote.ts";
import type { Output } from "../../protocol/table.ts";
import { clip } from "../values.ts";
import { bullets } from "./brief-text.ts";

type Resumed = Omit<Output<"resume">, "text">;

function tree(tasks: PlannedTask[]): string {
  const ids = new Set(tasks.map(({ id }) => id));
  const children = Map.groupBy(tasks, ({ parent }) => (parent !== null && ids.has(parent) ? parent : null));
  const draw = (parent: number | null, indent: string): string[] =>
    (children.get(parent) ?? []).flatMap(({ id, title, status, holder, dependsOn }) => [
      `${indent}- ${id} [${status}${holder ? `, held by ${holder}` : ""}] ${quote(clip(title, 120), "inline")}${dependsOn.length > 0 ? ` (after ${dependsOn.join(", ")})` : ""}`,
      ...draw(id, `${indent}  `),
    ]);
  return draw(null, "").join("\n");
}

function planText({ tasks, decisions, complete }: NonNullable<Resumed["plan"]>): string[] {
  const waiting = decisions.map(
    ({ kind, taskId, etag, title, detail }) =>
      `${kind}${taskId ? `, task ${taskId}` : ""}${etag ? `, etag ${etag}` : ""} (${quote(clip(title, 120), "inline")}): ${quote(detail, "inline")}`,
  );
  return [
    `## Waiting on a decision\n${bullets(waiting) || "Nothing."}`,
    `## The plan\n${tree(tasks) || "No task is open."}`,
    complete ? "" : "There is more: read GET /v1/tasks and GET /v1/attention.",
  ];
}

function asksText(asks: Resumed["mail"]["asks"]): string {
  const clipped = asks.map((ask) => ({ ...ask, body: clip(ask.body, 1_000) }));
  return asks.length > 0 ? `## Asks that you have not answered\n${mailText(clipped)}` : "";
}

export function resumeText({ agent, allocations, cursors, notes, unread, mail, plan }: Resumed): string {
  const claims = agent.role === "worker" || agent.role === "verifier";
  return [
    `You are ${agent.name}, with the role ${agent.role} on this board.${agent.status === "paused" ? " You are paused." : ""}`,
    claims && allocations.length === 0 ? "You hold nothing. Claim to get a task." : "",
    unread > 0 ? `${unread} message(s) wait in your inbox.` : "",
    mail.unhandled > 0 ? `${mail.unhandled} message(s) were read and never acknowledged. Read your inbox again.` : "",
    ...allocations.map(({ brief }) => brief.text),
    asksText(mail.asks),
    ...(plan ? planText(plan) : []),
    notes && `## Your notes\n${quote(notes)}`,
    cursors.length > 0 ? `## Your cursors\n${bullets(cursors.map(({ name, seq }) => `${name}: ${seq}`))}` : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}
