import { Coins } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import {
  SPEND_BOUNDS,
  SPEND_GROUPS,
  type SpendRow,
  type SpentToday,
} from "../../../worker/protocol/operations/projects.ts";
import type { Output } from "../../sdk/index.ts";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { SettingsCard } from "../policy/card.tsx";
import { type Owner, useOwners } from "../policy/owners.ts";
import { BudgetBar } from "../tasks/budget.tsx";
import { TaskLink } from "../tasks/marks.tsx";
import { count, dateTime, usd, words } from "../ui/format.ts";
import { Page, Stats, Tabs, useChoice } from "../ui/layout.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";

const DAY_MS = 86_400_000;
const PERIODS = { "7d": "7 days", "30d": "30 days", "365d": "A year" };

type Group = (typeof SPEND_GROUPS)[number];

function DailyBudget({ owner, today }: { owner: Owner; today?: SpentToday }): ReactNode {
  return (
    <SettingsCard owner={owner} names={["dailyBudget"]}>
      {today ? (
        <>
          <div className="bars">
            {(["usd", "tokens"] as const).map((measure) => (
              <BudgetBar key={measure} measure={measure} used={today[measure]} cap={today.cap[measure]} />
            ))}
          </div>
          <small>Today's budget, until {dateTime(today.until)}.</small>
        </>
      ) : (
        <small>It has no daily budget.</small>
      )}
    </SettingsCard>
  );
}

function nameOf({ key, title }: SpendRow, by: Group): ReactNode {
  if (key === null) return <span className="muted">Outside any {by}</span>;
  return by === "task" ? <TaskLink id={Number(key)} title={title} /> : key;
}

function Sums({ rows, total, by }: Output<"getSpend"> & { by: Group }): ReactNode {
  if (rows.length === 0) return <Empty icon={Coins} title="Nothing was spent in this period" />;
  const measure = total.usd > 0 ? "usd" : "tokens";
  const most = Math.max(...rows.map((row) => row[measure]));
  const columns: Column<SpendRow>[] = [
    { name: words(by), className: "grow", cell: (row) => nameOf(row, by) },
    {
      name: "Share",
      className: "minor",
      cell: (row) => <i className="share" style={{ width: (200 * row[measure]) / most }} />,
    },
    { name: "Tokens", className: "number", cell: ({ tokens }) => count(tokens) },
    { name: "Spent", className: "number", cell: (row) => usd(row.usd) },
  ];
  return (
    <>
      <div className="headline totals">
        <Stats of={{ Spent: usd(total.usd), Tokens: count(total.tokens) }} />
      </div>
      <Table
        label={`Spend by ${by}`}
        rows={by === "day" ? rows.toReversed() : rows}
        keyOf={({ key }) => key ?? ""}
        columns={columns}
      />
      {by !== "day" && rows.length === SPEND_BOUNDS.rows && (
        <Notice tone="info">These are the {SPEND_BOUNDS.rows} dearest. The totals count the rest too.</Notice>
      )}
    </>
  );
}

export function SpendPage(): ReactNode {
  const by = useChoice("by", SPEND_GROUPS) ?? "day";
  const days = Number.parseInt(useChoice("since", Object.keys(PERIODS)) ?? "30d", 10);
  const since = useMemo(() => new Date(Date.now() - days * DAY_MS).toISOString(), [days]);
  // A long period reads many rows, so it is repeated by the clock and not after each event.
  const query = useRead(
    "getSpend",
    { by, since, project: useProject() },
    { refetchInterval: 30_000, meta: { live: false } },
  );
  const today = useRead("getSpend", { since: useMemo(() => new Date().toISOString(), []), project: useProject() }).data
    ?.today;
  const owners = useOwners().data;
  return (
    <Page title="Spend">
      <div className="cards small">
        {today &&
          owners?.map((owner) => (
            <DailyBudget
              key={owner.project}
              owner={owner}
              today={today.find(({ project }) => project === owner.project)}
            />
          ))}
      </div>
      <div className="toolbar">
        <Tabs param="by" tabs={SPEND_GROUPS.map((group) => [group, `By ${group}`])} />
        <span>
          <Tabs param="since" initial="30d" tabs={Object.entries(PERIODS)} />
        </span>
      </div>
      <Loaded query={query}>{(sums) => <Sums {...sums} by={by} />}</Loaded>
    </Page>
  );
}
