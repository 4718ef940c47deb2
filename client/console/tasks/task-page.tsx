import { lazy, type ReactNode, Suspense } from "react";
import { useParams } from "react-router";
import { isOpen, type Output } from "../../sdk/index.ts";
import { revokeAction } from "../allocations/revoke.tsx";
import { useOthersDecisions } from "../board/live.ts";
import { useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { openDialog } from "../ui/dialog.tsx";
import { revealHidden } from "../ui/format.ts";
import { CodeBlock, Page, Section, Tabs, useChoice } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Loaded, Loading } from "../ui/states.tsx";
import { Changes } from "../work/changes.tsx";
import { CommentBox } from "../work/comment-box.tsx";
import { Runs, useHolder } from "../work/live-run.tsx";
import { BudgetBars } from "./budget.tsx";
import { ContractTerms } from "./contract.tsx";
import { taskActions } from "./decisions.tsx";
import { TaskEffects } from "./effects.tsx";
import { Original } from "./original.tsx";
import { TaskProperties } from "./properties.tsx";
import { Standing } from "./standing.tsx";
import { ProposeDialog } from "./task-form.tsx";
import { Timeline } from "./timeline.tsx";
import { Versions } from "./versions.tsx";

const GoalGraph = lazy(() => import("./graph.tsx"));

function Overview({ task, inheritedConstraints, unfit }: Output<"getTask">): ReactNode {
  const state = Object.keys(task.state).length > 0 && JSON.stringify(task.state, null, 2);
  const notes = Object.entries({ Guidance: task.guidance, Handoff: task.handoff }).filter(([, text]) => text);
  return (
    <>
      <Standing {...{ task, unfit }} />
      <ContractTerms task={task} inherited={inheritedConstraints} />
      {notes.map(([title, text]) => (
        <Section key={title} title={title}>
          <Markdown>{text as string}</Markdown>
        </Section>
      ))}
      <TaskEffects task={task} />
      {state && (
        <Section title="State">
          <CodeBlock>{state}</CodeBlock>
        </Section>
      )}
    </>
  );
}

function TaskView(reply: Output<"getTask">): ReactNode {
  const { task } = reply;
  const viewer = useViewer();
  const held = useHolder(task);
  useOthersDecisions(task.id);
  const tabs = {
    overview: "Overview",
    timeline: "History",
    ...(viewer.can("listAttachments") && { changes: "Changes", runs: held ? "Live run" : "Runs" }),
    versions: `Versions (${task.contract.version})`,
    graph: "Graph",
    ...(task.source && { original: "Original" }),
  };
  const view = useChoice("view", Object.keys(tabs)) ?? "overview";
  const wide = view === "graph" || view === "changes";
  const addChild = { label: "Add child", run: () => openDialog(<ProposeDialog parent={task.id} />) };
  const actions = [
    ...taskActions(viewer, task),
    held && viewer.can("revoke") && revokeAction(held, "r"),
    isOpen(task.status) && viewer.can("plan") && addChild,
  ];
  return (
    <div className={wide ? "task" : "task with-aside"}>
      <article className="stack roomy">
        <h2 className="task-title prose">{revealHidden(task.title)}</h2>
        <Actions actions={actions} />
        <Tabs param="view" tabs={Object.entries(tabs)} />
        {view === "overview" && <Overview {...reply} />}
        {view === "timeline" && <Timeline task={task} />}
        {view === "changes" && <Changes task={task} />}
        {view === "runs" && <Runs task={task} />}
        {(view === "runs" || view === "timeline") && <CommentBox task={task} />}
        {view === "versions" && <Versions id={task.id} />}
        {view === "original" && <Original id={task.id} />}
        <Suspense fallback={<Loading />}>{view === "graph" && <GoalGraph id={task.id} />}</Suspense>
      </article>
      {!wide && (
        <div className="stack roomy task-aside">
          <TaskProperties task={task} holder={held?.agent} />
          <Section title="Budget">
            <BudgetBars budget={task.contract.budget} spent={task.spent} />
          </Section>
        </div>
      )}
    </div>
  );
}

export function TaskPage(): ReactNode {
  const { id } = useParams();
  return (
    <Page title={`Task #${id}`}>
      <Loaded query={useRead("getTask", { id: Number(id) })}>{(reply) => <TaskView {...reply} />}</Loaded>
    </Page>
  );
}
