import type { Escalation } from "../protocol/tasks.ts";
import type { EffectRow, TaskRow } from "./model.ts";
import { fingerprint } from "./values.ts";

/** What a task's etag is made of. All of it is stored already, so no write can forget to move the etag. */
export type Tagged = Pick<TaskRow, "id" | "status" | "version" | "retries" | "answers"> & {
  escalation: Pick<Escalation, "at" | "detail"> | null;
};

/** What an etag says of the task that its sender saw. */
export interface Seen {
  version: number;
  /** How many escalations had been sent back. It tells one question from the same one asked again. */
  rounds: number;
  standing: string;
}

export function seenIn({ id, version, retries, answers, escalation, status }: Tagged): Seen {
  const standing = fingerprint([id, status, escalation?.at, escalation?.detail]);
  return { version, rounds: retries + answers, standing: standing.slice(0, 10) };
}

export function taskEtag(task: Tagged): string {
  const { version, rounds, standing } = seenIn(task);
  return `${version}.${rounds}.${standing}`;
}

export function readTaskEtag(etag: string): Seen | undefined {
  const [, version, rounds, standing] = /^(\d{1,9})\.(\d{1,9})\.([\w-]{10})$/.exec(etag) ?? [];
  return standing ? { version: Number(version), rounds: Number(rounds), standing } : undefined;
}

export function effectEtag(effect: Pick<EffectRow, "happened" | "settledAt" | "settledBy">): string {
  // The letter keeps it from starting with a dash, which a command would take for a flag.
  return `e${fingerprint([effect.happened, effect.settledAt, effect.settledBy]).slice(0, 10)}`;
}
