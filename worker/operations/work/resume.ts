import { DECIDERS } from "../../protocol/operation.ts";
import type { Output } from "../../protocol/table.ts";
import { presentMessage } from "../../rules/mail/model.ts";
import { presentAgent, presentAllocation } from "../../rules/present.ts";
import { resumeText } from "../../rules/work/resume-text.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { notesOf, storeNotes } from "../../store/agents.ts";
import { cursorsOf } from "../../store/log/events.ts";
import { unhandledOf } from "../../store/mail/inbox.ts";
import { unansweredAsks } from "../../store/mail/messages.ts";
import { family, tasksHeldBy } from "../../store/tasks/family.ts";
import { openTasks } from "../../store/tasks/reads.ts";
import { briefFacts } from "../../store/work/brief.ts";
import { attentionPage } from "../attention/list.ts";
import { briefFor } from "./allocation.ts";

const PLANNED_TASKS = 300;
const ASKS_LISTED = 10;

async function loadPlan(ctx: Context): Promise<Output<"resume">["plan"]> {
  const { items, nextPage } = await attentionPage(ctx, {}, ctx.caller.projects);
  const { tasks } = await ctx.load({ tasks: openTasks(PLANNED_TASKS + 1, ctx.caller.projects) });
  return {
    tasks: tasks.slice(0, PLANNED_TASKS),
    decisions: items,
    complete: nextPage === null && tasks.length <= PLANNED_TASKS,
  };
}

export const resume: Handler<"resume"> = async (ctx) => {
  const held = tasksHeldBy(ctx.me);
  const loaded = await ctx.load({
    ...family(held),
    briefFacts: briefFacts(held),
    cursors: cursorsOf(ctx.me),
    notes: notesOf(ctx.me),
    unhandled: unhandledOf(ctx.me),
    asks: unansweredAsks(ctx.me, ASKS_LISTED),
  });
  const { caller } = ctx;
  const draft = ctx.draft(loaded);
  const allocations = draft
    .liveAllocations()
    .filter(({ agent }) => agent === caller.name)
    .map((allocation) => ({
      allocation: presentAllocation(allocation),
      brief: briefFor(draft, allocation, loaded.briefFacts),
    }));
  const resumed = {
    agent: presentAgent(caller),
    allocations,
    cursors: loaded.cursors,
    notes: loaded.notes,
    unread: ctx.session.unread,
    mail: { unhandled: loaded.unhandled, asks: loaded.asks.map(presentMessage) },
    plan: DECIDERS.includes(caller.role) ? await loadPlan(ctx) : undefined,
  };
  return { ...resumed, text: resumeText(resumed) };
};

export const saveNotes: Handler<"saveNotes"> = async (ctx, { text }) => {
  await ctx.load({});
  const draft = ctx.draft();
  draft.log("notes.saved", null, { length: text.length });
  return ctx.commit(draft, { notes: text }, { writes: [storeNotes(ctx.caller.name, text)] });
};
