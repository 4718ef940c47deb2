import type { Alarm, ChainHealth, Rate } from "../../../worker/protocol/chains.ts";
import { details } from "../../common/terminal/details.ts";
import { count } from "../../common/terminal/format.ts";
import { type Line, styled } from "../../common/terminal/print.ts";
import { type Cell, table } from "../../common/terminal/table.ts";

const PAIRS_SHOWN = 10;
const NOTES_SHOWN = 3;

const figure = (value: number | null): string => value?.toFixed(3) ?? "-";
const percent = (share: number | null): string => (share === null ? "-" : `${(share * 100).toFixed(1)}%`);
const told = ({ r, sends, turns }: Rate): string => `${figure(r)} (${count(sends, "send")} in ${count(turns, "turn")})`;

function rates(heading: string, entries: [string, Rate][]): Line[] {
  const rows = entries
    .filter(([, { turns }]) => turns > 0)
    .map(([name, { turns, sends, r }]): Cell[] => [
      name,
      turns,
      sends,
      styled((r ?? 0) >= 1 ? "red" : undefined, figure(r)),
    ]);
  return rows.length > 0 ? ["", ...table([heading, "TURNS", "SENDS", "R"], rows)] : [];
}

function tipping({ margin: { branchingKinds, branching, rest, share, tippingShare } }: ChainHealth): string {
  if (branchingKinds.length === 0) return "no kind has an R of 1 or more, so no mix of kinds tips it";
  const now = `${branchingKinds.join(", ")}: ${percent(share)} of turns, at R ${told(branching)}`;
  return tippingShare === null
    ? now
    : `${now}\nthe rest: R ${told(rest)}\nR is 1 at a share of ${percent(tippingShare)}`;
}

function summary(health: ChainHealth): Line[] {
  const { since, until, silent, undelivered, depths, deepest, margin, turns } = health;
  const reached = depths.map(({ hops, chains }) => `${hops}:${chains}`).join(" ");
  return details([
    ["period", `${since} to ${until}`],
    ["R", `${told(health)}; under 1, chains die out`],
    ["eigenvalue", `${figure(health.spectralRadius)} (${count(turns, "turn")})`],
    ["sent nothing", `${percent(silent.share)} (${silent.turns} of ${count(turns, "turn")})`],
    [
      "answers, closes",
      `R ${told(health.afterAnswersAndCloses)}; if each drew one send, overall R would be ${figure(margin.rIfAllAnswered)}`,
    ],
    ["branching", turns > 0 && tipping(health)],
    [
      "undelivered",
      `${percent(undelivered.share)} (${undelivered.messages} of ${undelivered.of} not read in 30 minutes)`,
    ],
    ["deepest", deepest && `${count(deepest.hops, "hop")}, chain ${deepest.chainId}`],
    ["hop:chains", reached],
  ]);
}

function matrix({ matrix: { kinds, turns, sends, rates: perTurn } }: ChainHealth): Line[] {
  const rows = kinds.flatMap((kind, row) => {
    const cells = kinds.map((_, column) => `${perTurn[row]?.[column]?.toFixed(2)} (${sends[row]?.[column]})`);
    return turns[row] ? [[kind, turns[row], ...cells]] : [];
  });
  return rows.length > 0 ? ["", ...table(["SENDS PER TURN OF", "TURNS", ...kinds], rows)] : [];
}

function alarms(shown: Alarm[]): Line[] {
  return shown.flatMap(({ id, level, title, detail, chainIds, closedAt }): Line[] => [
    [
      styled(level === "alarm" && closedAt === null ? "red" : "dim", `${level} ${id}${closedAt ? ", closed" : ""}: `),
      title,
    ],
    `    ${detail} Chains: ${chainIds.join(", ") || "none"}.`,
  ]);
}

export function showChainHealth(health: ChainHealth): Line[] {
  const { weeks, byKind, byGroup, byBusy, byPair, notes } = health;
  const leftOut = Math.max(0, byPair.length - PAIRS_SHOWN) + Math.max(0, notes.length - NOTES_SHOWN);
  return [
    ...summary(health),
    ...rates(
      "WEEK OF",
      weeks.map((week) => [week.start.slice(0, 10), week]),
    ),
    ...rates("KIND", Object.entries(byKind)),
    ...rates("GROUP", Object.entries(byGroup)),
    ...rates("RECEIVER", Object.entries(byBusy)),
    ...rates(
      "PAIR",
      byPair.slice(0, PAIRS_SHOWN).map((pair) => [`${pair.from} to ${pair.to}`, pair]),
    ),
    ...matrix(health),
    "",
    ...(health.alarms.length > 0 ? alarms(health.alarms) : ["No alarms."]),
    ...alarms(notes.slice(0, NOTES_SHOWN)),
    ...(leftOut > 0 ? [styled("dim", `--json has ${leftOut} more pairs and notes.`)] : []),
  ];
}
