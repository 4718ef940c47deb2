import { EVERY_INBOX } from "../rules/mail/addressing.ts";
import { changePolicy } from "../rules/policy.ts";
import { same } from "../rules/values.ts";
import type { Handler } from "../runtime/handler.ts";
import { resumeDelivery } from "../store/mail/held.ts";
import { storePolicy } from "../store/policy.ts";
import { demandRereadsIn } from "../store/projects/settings.ts";
import { resetDailySpend } from "../store/projects/spend.ts";

export const getPolicy: Handler<"getPolicy"> = async (ctx) => {
  await ctx.load({});
  return { policy: ctx.policy };
};

export const updatePolicy: Handler<"updatePolicy"> = async (ctx, change) => {
  await ctx.load({});
  const policy = changePolicy(ctx.policy, change);
  const draft = ctx.draft();
  draft.log("policy.updated", null, { change });
  const resumed = policy.mailDelivery && !ctx.policy.mailDelivery;
  return ctx.commit(
    draft,
    { policy },
    {
      writes: [
        storePolicy(policy),
        ...(same(policy.constraints, ctx.policy.constraints) ? [] : [demandRereadsIn(undefined)]),
        ...(same(policy.dailyBudget, ctx.policy.dailyBudget) ? [] : resetDailySpend("", policy.dailyBudget, ctx.now)),
        ...(resumed ? resumeDelivery(ctx.now) : []),
      ],
      news: () => ({ agents: resumed ? EVERY_INBOX : [] }),
    },
  );
};
