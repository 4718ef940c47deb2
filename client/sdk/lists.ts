import type { Input, OperationName, Output } from "../../worker/protocol/table.ts";
import type { Methods } from "./methods.ts";
import { eachPage } from "./pages.ts";
import type { CallOptions } from "./transport.ts";

type ItemsOf<Page> = { [Field in keyof Page]: Page[Field] extends (infer Item)[] ? Item : never }[keyof Page];

/** The operations that answer with a page of a list. */
export type ListName = {
  [Name in OperationName]: Output<Name> extends { nextPage: string | null }
    ? [ItemsOf<Output<Name>>] extends [never]
      ? never
      : Name
    : never;
}[OperationName];
export type ListItem<Name extends ListName> = ItemsOf<Output<Name>>;
export type ListArguments<Name extends ListName> =
  Record<never, never> extends Input<Name>
    ? [input?: Input<Name>, options?: CallOptions]
    : [input: Input<Name>, options?: CallOptions];

type ReadList<Item> = (input: object, options?: CallOptions) => Promise<{ nextPage: string | null; items: Item[] }>;

export async function* iterate<Name extends ListName>(
  board: Methods,
  name: Name,
  ...[input, options]: ListArguments<Name>
): AsyncGenerator<ListItem<Name>> {
  const read = board[name] as unknown as ReadList<ListItem<Name>>;
  const pages = eachPage(({ limit, page }) => read({ limit, ...input, ...(page && { page }) }, options));
  for await (const page of pages) yield* Object.values(page).find(Array.isArray) ?? [];
}
