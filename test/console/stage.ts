import { afterAll, beforeAll } from "vitest";
import { enrolCast } from "../../client/demo/showcase/cast.ts";
import { startBoard } from "../../client/local/server.ts";

/** A board and the showcase's agents, for the tests of one `describe`. */
export function sharedBoard(prepare) {
  const stage = {};
  beforeAll(async () => {
    stage.board = await startBoard();
    Object.assign(stage, await enrolCast(stage.board.url, stage.board.adminToken));
    stage.task = async (id) => (await stage.admin.getTask({ id })).task;
    stage.add = async (title, fields) => (await stage.admin.propose({ title, ...fields })).task.id;
    await prepare?.(stage);
  });
  afterAll(() => stage.board?.stop());
  return stage;
}

/** Every page, and every view of a task. */
export function pagesOf({ task, goal, chain }) {
  return [
    ...["/", "/allocations", "/allocations?show=past", "/tasks", "/mail", "/plots", "/plots?show=chains"],
    ...["/facts", "/effects", "/agents", "/policy", `/chains/${chain}`, `/tasks/${goal}?view=graph`],
    ...["/review", "/spend", "/spend?by=task", "/schedules", "/agents?show=sessions"],
    ...["rules", "projects", "storage"].map((show) => `/policy?show=${show}`),
    ...["", "?view=changes", "?view=runs", "?view=timeline", "?view=versions"].map((view) => `/tasks/${task}${view}`),
  ];
}
