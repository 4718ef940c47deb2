import { beforeAll } from "vitest";
import { sharedBoard } from "./runner.ts";

export const LAND = ["--land", "night"];
export const command = (run) => ({ kind: "command", run });

/** A shared board, with a worker that submits commits by hand. */
export function landingBoard() {
  const board = sharedBoard();
  let count = 0;
  beforeAll(async () => {
    board.worker = (await board.cli.agent("maker", "worker")).client;
  });
  /** Adds a task that is like no other. */
  board.addChecked = (run, fields = {}) => {
    count += 1;
    return board.add(`Job ${count}`, { dedupKey: `job-${count}`, checks: [command(run)], ...fields });
  };
  board.submit = async (taskId, commit, summary) => {
    const { id } = (await board.worker.claim({ taskId })).allocation;
    await board.worker.step({ id, set: { commit } });
    await board.worker.submit({ id, summary });
    return taskId;
  };
  board.submitted = async (commit, run, fields) => board.submit(await board.addChecked(run, fields), commit);
  /** The status, or the reason of an escalation, and the attempts used. */
  board.outcome = async (id) => {
    const { status, escalation, spent } = await board.task(id);
    return `${escalation?.reason ?? status}, ${spent.attempts}`;
  };
  board.evidence = async (id) => (await board.task(id)).verification.checks.map(({ evidence }) => evidence).join("\n");
  return board;
}
