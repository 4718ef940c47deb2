import type { AttentionItem } from "../../protocol/attention.ts";
import type { Context } from "../../runtime/context.ts";
import type { Handler } from "../../runtime/handler.ts";
import { pageOf, placeIn, rowsToRead } from "../../runtime/paging.ts";
import type { AttentionPlace } from "../../store/attention/list.ts";
import { attentionQueries, ofProjects } from "../../store/attention/list.ts";

export async function attentionPage(
  ctx: Context,
  input: { limit?: number; page?: string; project?: string },
  projects: string[] = input.project === undefined ? [] : [input.project],
): Promise<{ items: AttentionItem[]; nextPage: string | null }> {
  const [source = 0, id = 0] = placeIn(input.page, 2);
  const found = await ctx.load(
    attentionQueries(
      ctx.now,
      [source, id] satisfies AttentionPlace,
      rowsToRead(input),
      projects.length > 0 ? ofProjects(projects) : undefined,
    ),
  );
  const { rows, nextPage } = pageOf(Object.values(found).flat(), input, ({ place }) => place.join("."));
  return { items: rows.map(({ place: _place, ...item }) => item), nextPage };
}

export const attention: Handler<"attention"> = attentionPage;
