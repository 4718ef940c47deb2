import { Compass } from "lucide-react";
import { type ReactNode, Suspense, useEffect } from "react";
import { Route, Routes, useLocation, useParams } from "react-router";
import { useLiveUpdates } from "../board/live.ts";
import { useProject } from "../board/project.ts";
import { useViewer } from "../board/viewer.ts";
import { ChainPage } from "../mail/thread.tsx";
import { ProposeDialog } from "../tasks/task-form.tsx";
import { TaskPage } from "../tasks/task-page.tsx";
import { closeDialog, DialogHost, openDialog } from "../ui/dialog.tsx";
import { useKeys } from "../ui/keys.ts";
import { Page } from "../ui/layout.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Banners } from "./banners.tsx";
import { Boundary } from "./boundary.tsx";
import { GoToDialog, KeysDialog } from "./key-dialogs.tsx";
import { usePlaces } from "./places.tsx";
import { Sidebar } from "./sidebar.tsx";

function NoSuchPage(): ReactNode {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page" />
    </Page>
  );
}

function ById({ page }: { page: ReactNode }): ReactNode {
  return /^[1-9]\d*$/.test(useParams().id ?? "") ? page : <NoSuchPage />;
}

/** At a phone's width it is the window that scrolls, and it would keep its place from the last page. */
function startAtTop(): void {
  window.scrollTo(0, 0);
}

export function Shell(): ReactNode {
  const liveness = useLiveUpdates();
  const { can } = useViewer();
  const places = usePlaces();
  const project = useProject();
  const { pathname } = useLocation();
  useEffect(() => closeDialog, []);
  useKeys({
    g: () => openDialog(<GoToDialog />),
    p: () => document.getElementById("project")?.focus(),
    "[Shift]+?": () => openDialog(<KeysDialog />),
    ...(can("propose") && { n: () => openDialog(<ProposeDialog />) }),
  });
  return (
    <div className="shell">
      <Sidebar liveness={liveness} />
      <main key={`${pathname} ${project}`} ref={startAtTop}>
        <Banners liveness={liveness} />
        <Boundary>
          <Suspense fallback={<Loading />}>
            <Routes>
              {places.map((place) => (
                <Route key={place.path} path={place.path} element={<place.page />} />
              ))}
              <Route path="/tasks/:id" element={<ById page={<TaskPage />} />} />
              <Route path="/chains/:id" element={<ById page={<ChainPage />} />} />
              <Route path="*" element={<NoSuchPage />} />
            </Routes>
          </Suspense>
        </Boundary>
      </main>
      <DialogHost />
      <Toasts />
    </div>
  );
}
