import { isDecision } from "../../protocol/comment-text.ts";
import { refuse } from "../../rules/refusal.ts";
import { addComment, presentComment } from "../../rules/tasks/history.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../../runtime/paging.ts";
import {
  commentPage,
  decisionsUnchanged,
  decisionTotals,
  NEWEST_COMMENT,
  taskExists,
} from "../../store/tasks/comments.ts";
import { familyOf } from "../../store/tasks/family.ts";
import { demandRereads } from "../../store/tasks/subtree.ts";

export const comment: Handler<"comment"> = async (ctx, { id, ...input }) => {
  const loaded = await ctx.load({ ...familyOf(id), totals: decisionTotals(id) });
  const draft = ctx.draft(loaded);
  const { said, rereadReason } = addComment(draft, draft.task(id), input, loaded.totals);
  const { name: author, role } = ctx.caller;
  return ctx.commit(
    draft,
    { comment: presentComment({ id: 0, taskId: id, author, role, ...said, createdAt: ctx.now }) },
    {
      // An agent that claimed the task meanwhile would not be told.
      reliesOn: [id],
      requires: [decisionsUnchanged(id, loaded.totals)],
      writes: rereadReason && isDecision(said) ? [demandRereads(id, rereadReason)] : [],
      fill: { "$.comment.id": NEWEST_COMMENT },
    },
  );
};

export const listComments: Handler<"listComments"> = async (ctx, input) => {
  const [after = 0] = placeIn(input.page);
  const { found, exists } = await ctx.load({
    found: commentPage(input.id, after, rowsToRead(input)),
    exists: taskExists(input.id),
  });
  if (!exists) refuse("not_found", `There is no task ${input.id}.`);
  const { rows, nextPage } = pageOf(found, input, ({ id }) => id);
  return { comments: rows.map(presentComment), nextPage };
};
