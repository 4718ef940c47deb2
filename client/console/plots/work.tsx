import { ChartColumn } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Bar, BarChart } from "recharts";
import { type Activity, NO_TALLY, totals, useActivity } from "../board/activity.ts";
import { useProject } from "../board/project.ts";
import { Actions } from "../ui/actions.tsx";
import { count, dateTime, usd } from "../ui/format.ts";
import { Badge, Stats, Tabs, useChoice } from "../ui/layout.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { perform } from "../ui/toasts.tsx";
import { Axes, Frame, Panel } from "./plot.tsx";

interface Range {
  name: string;
  bucketSeconds: number;
  buckets: number;
  per: string;
  label: Intl.DateTimeFormatOptions;
}

const CLOCK = { hour: "numeric", minute: "2-digit" } as const;
const RANGES = {
  hour: { name: "Hour", bucketSeconds: 60, buckets: 60, per: "minute", label: CLOCK },
  day: { name: "Day", bucketSeconds: 3_600, buckets: 24, per: "hour", label: CLOCK },
  week: { name: "Week", bucketSeconds: 21_600, buckets: 28, per: "6 hours", label: { weekday: "short", ...CLOCK } },
  month: {
    name: "Month",
    bucketSeconds: 86_400,
    buckets: 30,
    per: "UTC day",
    label: { month: "short", day: "numeric", timeZone: "UTC" },
  },
} satisfies Record<string, Range>;
type RangeName = keyof typeof RANGES;

const AGENTS_SHOWN = 15;
const BAR = { isAnimationActive: false, maxBarSize: 22 };

const AGENT_COLUMNS: Column<Activity["agents"][number]>[] = [
  { name: "Agent", className: "grow", cell: ({ agent }) => agent },
  { name: "Steps", className: "number", cell: ({ steps }) => count(steps) },
  { name: "No-ops", className: "number minor", cell: ({ noops }) => count(noops) },
  { name: "Tokens", className: "number", cell: ({ tokens }) => count(tokens) },
  { name: "Spent", className: "number", cell: (row) => usd(row.usd) },
];

/** The start of a range's first bucket. */
function startOf({ bucketSeconds, buckets }: Range): number {
  return (Math.floor(Date.now() / 1000 / bucketSeconds) - buckets + 1) * bucketSeconds * 1000;
}

/** A point for every bucket from `start` to now, since the board leaves out the empty ones. */
function pointsOf(activity: Activity, range: Range, start: number): object[] {
  const known = new Map(activity.buckets.map((bucket) => [Date.parse(bucket.at), bucket]));
  const stepMs = range.bucketSeconds * 1000;
  const format = new Intl.DateTimeFormat(undefined, range.label);
  return Array.from(
    { length: Math.floor((Math.max(Date.now(), ...known.keys()) - start) / stepMs) + 1 },
    (_, index) => {
      const at = start + index * stepMs;
      const tally = known.get(at) ?? NO_TALLY;
      return { ...tally, progress: tally.steps - tally.noops, label: format.format(at) };
    },
  );
}

function Plots({ activity, range, start }: { activity: Activity; range: Range; start: number }): ReactNode {
  const data = pointsOf(activity, range, start);
  const spenders = activity.agents
    .filter((row) => row.steps + row.tokens + row.usd > 0)
    .sort((a, b) => b.usd - a.usd || b.tokens - a.tokens);
  const inTokens = activity.total.usd === 0 && activity.total.tokens > 0;
  return (
    <div className="cards">
      <Panel
        title="Throughput"
        note={
          <>
            Tasks per {range.per}: <Badge tone="good">done</Badge> <Badge tone="bad">escalated</Badge>
          </>
        }
      >
        <Frame>
          <BarChart data={data} title="Tasks done and escalated">
            <Axes show={count} whole />
            <Bar name="Done" dataKey="done" stackId="tasks" fill="var(--good-fill)" {...BAR} />
            <Bar name="Escalated" dataKey="escalated" stackId="tasks" fill="var(--bad)" {...BAR} />
          </BarChart>
        </Frame>
      </Panel>
      <Panel title="Spend" note={`${inTokens ? "Tokens" : "USD"} per ${range.per}, as agents reported it`}>
        <Frame>
          <BarChart data={data} title="Spend">
            <Axes show={inTokens ? count : usd} />
            <Bar name="Spent" dataKey={inTokens ? "tokens" : "usd"} fill="var(--accent)" {...BAR} />
          </BarChart>
        </Frame>
      </Panel>
      <Panel
        title="Steps"
        note={
          <>
            Per {range.per}: <Badge tone="accent">progress</Badge> <Badge tone="warn">no-ops</Badge>
          </>
        }
      >
        <Frame>
          <BarChart data={data} title="Steps with and without progress">
            <Axes show={count} whole />
            <Bar name="Progress" dataKey="progress" stackId="steps" fill="var(--accent)" {...BAR} />
            <Bar name="No-ops" dataKey="noops" stackId="steps" fill="var(--warn-fill)" {...BAR} />
          </BarChart>
        </Frame>
      </Panel>
      <Panel
        title="By agent"
        note={spenders.length > AGENTS_SHOWN ? `The ${AGENTS_SHOWN} that spent most` : "Most spent first"}
      >
        <Table
          label="Spend by agent"
          rows={spenders.slice(0, AGENTS_SHOWN)}
          keyOf={({ agent }) => agent}
          columns={AGENT_COLUMNS}
        />
      </Panel>
    </div>
  );
}

/** A board under an hour old is `young`, and opens on its last hour. */
export function WorkPlots({ young }: { young: boolean }): ReactNode {
  const initial = young ? "hour" : "day";
  const range: Range = RANGES[useChoice("range", Object.keys(RANGES) as RangeName[]) ?? initial];
  const start = useMemo(() => startOf(range), [range]);
  const { query, addEarlier } = useActivity({
    project: useProject(),
    since: new Date(start).toISOString(),
    bucketSeconds: range.bucketSeconds,
  });
  return (
    <>
      <div className="toolbar">
        <Tabs param="range" initial={initial} tabs={Object.entries(RANGES).map(([value, { name }]) => [value, name])} />
      </div>
      <Loaded query={query}>
        {(activity) => (
          <>
            {!activity.complete && activity.firstAt && (
              <Notice tone="info">
                <span className="grow">These count only the events since {dateTime(activity.firstAt)}.</span>
                <Actions actions={[{ label: "Add earlier events", run: () => perform(addEarlier) }]} />
              </Notice>
            )}
            {activity.buckets.length === 0 ? (
              <Empty icon={ChartColumn} title="No work in this period" />
            ) : (
              <>
                <div className="headline">
                  <Stats of={totals(activity.total)} />
                </div>
                <Plots {...{ activity, range, start }} />
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
