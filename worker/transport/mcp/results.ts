import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Allocation } from "../../protocol/allocations.ts";
import type { Brief } from "../../protocol/brief.ts";
import type { Message } from "../../protocol/mail.ts";
import { mailText } from "../../protocol/mail-text.ts";
import type { Problem } from "../../protocol/problems.ts";
import type { OperationName } from "../../protocol/table.ts";
import type { Task } from "../../protocol/tasks.ts";
import { advise } from "./advice.ts";
import { KEY_ARGUMENT } from "./key-argument.ts";

interface Reply {
  task?: Task;
  tasks?: Task[];
  allocation?: Allocation | null;
  brief?: Brief;
  messages?: Message[];
  text?: string;
  plan?: object;
  allocations?: { allocation?: Allocation }[];
}

const REPLAYED = `This ${KEY_ARGUMENT} was used before, so nothing was written. This is the first result, as things stand now. A new call needs a new key.`;

function outline(task: Task): object {
  const { id, title, status, priority, labels, assignee, parent, dependsOn, duplicateOf, waitingOn } = task;
  const optional = Object.entries({ labels, assignee, parent, dependsOn, duplicateOf, waitingOn });
  const present = optional.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value !== null));
  return {
    id,
    title,
    status,
    etag: task.etag,
    priority,
    contractVersion: task.contract.version,
    ...Object.fromEntries(present),
  };
}

/** Spares a model what `text` tells, and what getTask and getAllocation show. */
function condense(name: OperationName, { brief, ...reply }: Reply): { text?: string } {
  const { task, tasks, allocation, allocations, messages = [] } = reply;
  return {
    ...reply,
    ...(allocation && name !== "getAllocation" && { allocation: { ...allocation, why: undefined } }),
    ...(brief && { text: brief.text }),
    ...(task && name !== "getTask" && { task: outline(task) }),
    ...(tasks && { tasks: tasks.map(outline) }),
    ...(name === "inbox" && {
      text: mailText(messages),
      messages: messages.map(({ id, from, kind }) => ({ id, from, kind })),
    }),
    ...(name === "resume" && { plan: undefined, allocations: allocations?.map(({ allocation }) => ({ allocation })) }),
  };
}

/** Some clients show a model only the text, and others only the structured content, so each says it all. */
export function toolResult(name: OperationName, reply: object, replayed: boolean): CallToolResult {
  const { text, ...fields } = condense(name, reply);
  const advice = [replayed && REPLAYED, advise(name, reply)].filter(Boolean).join(" ") || undefined;
  return {
    content: [{ type: "text", text: [text, advice, JSON.stringify(fields)].filter(Boolean).join("\n\n") }],
    structuredContent: { advice, text, ...fields },
  };
}

/** A hint that names the API's headers, in the terms of a tool call. */
function forTools(text: string, { retryAfterSeconds }: Problem): string {
  return text.replaceAll("Idempotency-Key", KEY_ARGUMENT).replace("Retry-After", String(retryAfterSeconds ?? "a few"));
}

export function toolError(problem: Problem): CallToolResult {
  const [detail, hint] = [problem.detail, problem.hint].map((text) => forTools(text, problem));
  return {
    isError: true,
    content: [{ type: "text", text: `Refused (${problem.code}): ${detail}\nNext: ${hint}` }],
    structuredContent: { ...problem, detail, hint },
  };
}
