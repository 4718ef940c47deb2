import {
  Bot,
  CalendarClock,
  ChartColumn,
  Coins,
  FileDiff,
  Inbox,
  ListChecks,
  type LucideIcon,
  MessagesSquare,
  Radio,
  SlidersHorizontal,
  Timer,
  Zap,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import { AgentsPage } from "../agents/page.tsx";
import { AllocationsPage } from "../allocations/page.tsx";
import { AttentionPage } from "../attention/page.tsx";
import { useViewer, type Viewer } from "../board/viewer.ts";
import { MailPage } from "../mail/page.tsx";
import { PolicyPage } from "../policy/page.tsx";
import { EffectsPage } from "../records/effects-page.tsx";
import { FactsPage } from "../records/facts-page.tsx";
import { ReviewPage } from "../review/page.tsx";
import { SchedulesPage } from "../schedules/page.tsx";
import { SpendPage } from "../spend/page.tsx";
import { TasksPage } from "../tasks/list-page.tsx";

export interface Place {
  path: string;
  name: string;
  icon: LucideIcon;
  /** Pressed after `g`. */
  key: string;
  page: ComponentType;
  /** Who is offered it; everyone by default. */
  isFor?: (viewer: Viewer) => boolean;
}

const PLACES: Place[] = [
  { path: "/", name: "Attention", icon: Inbox, key: "a", page: AttentionPage },
  { path: "/review", name: "Review", icon: FileDiff, key: "r", page: ReviewPage, isFor: ({ can }) => can("getNight") },
  { path: "/allocations", name: "Allocations", icon: Timer, key: "l", page: AllocationsPage },
  { path: "/tasks", name: "Tasks", icon: ListChecks, key: "t", page: TasksPage },
  {
    path: "/schedules",
    name: "Schedules",
    icon: CalendarClock,
    key: "c",
    page: SchedulesPage,
    isFor: ({ seesWholeBoard }) => seesWholeBoard,
  },
  { path: "/mail", name: "Mail", icon: MessagesSquare, key: "m", page: MailPage },
  { path: "/plots", name: "Plots", icon: ChartColumn, key: "p", page: lazy(() => import("../plots/page.tsx")) },
  { path: "/spend", name: "Spend", icon: Coins, key: "s", page: SpendPage },
  { path: "/facts", name: "Facts", icon: Radio, key: "f", page: FactsPage },
  { path: "/effects", name: "Effects", icon: Zap, key: "e", page: EffectsPage },
  { path: "/agents", name: "Agents", icon: Bot, key: "g", page: AgentsPage },
  { path: "/policy", name: "Policy", icon: SlidersHorizontal, key: "y", page: PolicyPage },
];

export function usePlaces(): Place[] {
  const viewer = useViewer();
  return PLACES.filter(({ isFor }) => isFor?.(viewer) ?? true);
}
