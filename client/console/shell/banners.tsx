import type { ReactNode } from "react";
import type { Liveness } from "../board/live.ts";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { plural } from "../ui/format.ts";
import { Notice } from "../ui/states.tsx";

/** What holds for the whole board, above every page. */
export function Banners({ liveness }: { liveness: Liveness }): ReactNode {
  const paused = useRead("getPolicy", {}).data?.policy.paused;
  const name = useProject();
  const project = useRead("listProjects", { limit: 200 }).data?.projects.find((each) => each.name === name);
  return (
    <>
      {liveness.state === "offline" && (
        <Notice>The board is not answering, so this page is behind. Reconnecting…</Notice>
      )}
      {liveness.state === "behind" && (
        <Notice tone="info">Catching up: {plural(liveness.events, "event")} behind.</Notice>
      )}
      {paused && <Notice>The board is paused. Agents keep what they hold, and get nothing new.</Notice>}
      {project?.paused && <Notice>The project {name} is paused. None of its tasks is granted.</Notice>}
    </>
  );
}
