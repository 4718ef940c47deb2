import { fullness } from "../../rules/storage.ts";
import { iso } from "../../rules/values.ts";
import type { Handler } from "../../runtime/handler.ts";
import { prunedSoFar } from "../../store/storage/size.ts";

export const getStorage: Handler<"getStorage"> = async (ctx) => {
  const { pruned } = await ctx.load({ pruned: prunedSoFar() });
  return {
    ...fullness(ctx.call.db.sizeBytes, ctx.services.env.MUSTER_STORAGE_MB),
    ...pruned,
    prunedBefore: iso(pruned.prunedBefore),
  };
};
