import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Tally } from "../../../worker/protocol/operations/log.ts";
import type { Input, Output } from "../../sdk/index.ts";
import { count, usd } from "../ui/format.ts";
import { cache } from "./cache.ts";
import { board } from "./client.ts";

export type Activity = Output<"getActivity">;

export const NO_TALLY: Tally = { proposed: 0, done: 0, escalated: 0, steps: 0, noops: 0, tokens: 0, usd: 0 };

/** A tally as it is shown. */
export function totals(total: Tally): Record<string, string> {
  return {
    Done: count(total.done),
    Escalated: count(total.escalated),
    Proposed: count(total.proposed),
    Steps: count(total.steps),
    Tokens: count(total.tokens),
    Spent: usd(total.usd),
  };
}

function add<Row extends Tally>(a: Row, b: Tally): Row {
  const fields = Object.keys(NO_TALLY) as (keyof Tally)[];
  return { ...a, ...Object.fromEntries(fields.map((field) => [field, a[field] + b[field]])) };
}

function addBy<Row extends Tally>(rows: Row[], keyOf: (row: Row) => string): Row[] {
  return [...Map.groupBy(rows, keyOf).values()].map((group) => group.reduce(add));
}

function join(earlier: Activity, later: Activity): Activity {
  return {
    after: earlier.after,
    through: later.through,
    complete: earlier.complete,
    firstAt: earlier.firstAt ?? later.firstAt,
    total: add(earlier.total, later.total),
    buckets: addBy([...earlier.buckets, ...later.buckets], ({ at }) => at),
    agents: addBy([...earlier.agents, ...later.agents], ({ agent }) => agent),
    finished: [...later.finished, ...earlier.finished].slice(0, 10),
  };
}

async function catchUp(input: Input<"getActivity">, known: Activity | undefined): Promise<Activity> {
  if (!known) return board.getActivity(input);
  const { bucketSeconds, project } = input;
  const news = await board.getActivity({ after: known.through, bucketSeconds, project }).catch(() => null);
  return news?.complete ? join(known, news) : board.getActivity(input);
}

/** Sums over a stretch of the log. After the first read, it reads only the events that are new. */
export function useActivity(input: Input<"getActivity">): {
  query: UseQueryResult<Activity>;
  addEarlier: () => Promise<void>;
} {
  const queryKey = ["getActivity", input];
  const query = useQuery({ queryKey, queryFn: () => catchUp(input, cache.getQueryData(queryKey)) });
  const addEarlier = async (): Promise<void> => {
    const earlier = await board.getActivity({ ...input, through: query.data?.after });
    await cache.cancelQueries({ queryKey });
    cache.setQueryData<Activity>(queryKey, (known) =>
      known?.after === earlier.through ? join(earlier, known) : known,
    );
  };
  return { query, addEarlier };
}
