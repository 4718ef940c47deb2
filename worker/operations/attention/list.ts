import type { AttentionItem } from "../../protocol/attention.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../../runtime/paging.ts";
import { askersOf } from "../../runtime/presence.ts";
import type { AttentionPlace, PlacedItem } from "../../store/attention/list.ts";
import { attentionQueries, ofProjects } from "../../store/attention/list.ts";

/** The list from a place on, with up to `limit` items of each source. */
export async function attentionItems(
  ctx: Context,
  after: AttentionPlace,
  limit: number,
  projects: string[] = [],
): Promise<PlacedItem[]> {
  const wanted = projects.length > 0 ? ofProjects(projects) : undefined;
  const found = await ctx.load(attentionQueries(ctx.now, await askersOf(ctx.services), after, limit, wanted));
  return Object.values(found).flat();
}

export async function attentionPage(
  ctx: Context,
  input: { limit?: number; page?: string; project?: string },
  projects: string[] = input.project === undefined ? [] : [input.project],
): Promise<{ items: AttentionItem[]; nextPage: string | null }> {
  const [source = 0, id = 0] = placeIn(input.page, 2);
  const found = await attentionItems(ctx, [source, id], rowsToRead(input), projects);
  const { rows, nextPage } = pageOf(found, input, ({ place }) => place.join("."));
  return { items: rows.map(({ place: _place, ...item }) => item), nextPage };
}

export const attention: Handler<"attention"> = async (ctx, input) => {
  // The doorbell is asked only for a caller who is known.
  await ctx.load({});
  return attentionPage(ctx, input);
};
