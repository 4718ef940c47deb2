import { Keyboard, LogOut, SunMoon } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { NavLink, useLocation } from "react-router";
import { useAttention } from "../attention/items.ts";
import { board } from "../board/client.ts";
import type { Liveness } from "../board/live.ts";
import { chooseProject, useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { signOut } from "../board/session.ts";
import { useViewer } from "../board/viewer.ts";
import { openDialog } from "../ui/dialog.tsx";
import { words } from "../ui/format.ts";
import { perform } from "../ui/toasts.tsx";
import { KeysDialog } from "./key-dialogs.tsx";
import { usePlaces } from "./places.tsx";
import { toggleTheme } from "./theme.ts";

function AttentionCount(): ReactNode {
  const { data, hasNextPage } = useAttention();
  return data?.length ? <span className="count">{`${data.length}${hasNextPage ? "+" : ""}`}</span> : null;
}

function PauseSwitch(): ReactNode {
  const paused = useRead("getPolicy", {}).data?.policy.paused;
  if (paused === undefined) return null;
  const flip = (): Promise<void> => perform(() => board.updatePolicy({ paused: !paused }));
  return (
    <button type="button" role="switch" className="switch" aria-checked={paused} onClick={flip}>
      Pause board
      <i />
    </button>
  );
}

function ProjectSwitcher(): ReactNode {
  const { seesWholeBoard } = useViewer();
  const current = useProject();
  const listed = useRead("listProjects", { limit: 200 }).data?.projects.map(({ name }) => name) ?? [];
  // One that is remembered but gone stays on offer, or nothing would say why every list is empty.
  const names = [...new Set([...listed, ...(current ? [current] : [])])];
  if (names.length === 0) return null;
  return (
    <select
      id="project"
      className="filter"
      aria-label="Project shown"
      value={current ?? ""}
      onChange={({ target }) => {
        chooseProject(target.value || undefined);
        // While it has the focus, the page's keys would switch projects.
        target.blur();
      }}
    >
      {seesWholeBoard && <option value="">All projects</option>}
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function Sidebar({ liveness }: { liveness: Liveness }): ReactNode {
  const { name, role, can } = useViewer();
  const places = usePlaces();
  const nav = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  // At a phone's width the pages are one row that scrolls.
  useEffect(() => {
    const link = nav.current?.querySelector<HTMLElement>(`[href="/${CSS.escape(pathname.split("/")[1] ?? "")}"]`);
    if (link) nav.current?.scrollTo({ left: link.offsetLeft - 2 * link.offsetWidth });
  }, [pathname]);
  return (
    <header className="sidebar">
      <div className="brand">
        <img src="/favicon.svg" alt="" width={20} height={20} />
        Muster
        <span className={`liveness ${liveness.state}`}>{words(liveness.state)}</span>
      </div>
      <ProjectSwitcher />
      <nav ref={nav} aria-label="Pages">
        {places.map((place) => (
          <NavLink key={place.path} to={place.path}>
            <place.icon />
            {place.name}
            {place.path === "/" && <AttentionCount />}
          </NavLink>
        ))}
      </nav>
      {can("updatePolicy") && <PauseSwitch />}
      <div className="viewer">
        <span className="minor">
          <strong>{name}</strong>
          <small>{role}</small>
        </span>
        <button
          type="button"
          className="icon minor"
          aria-label="Keys"
          title="Keys"
          onClick={() => openDialog(<KeysDialog />)}
        >
          <Keyboard />
        </button>
        <button type="button" className="icon" aria-label="Switch theme" title="Switch theme" onClick={toggleTheme}>
          <SunMoon />
        </button>
        <button type="button" className="icon" aria-label="Sign out" title="Sign out" onClick={() => perform(signOut)}>
          <LogOut />
        </button>
      </div>
    </header>
  );
}
