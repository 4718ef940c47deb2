import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { isOpen, type Output } from "../../sdk/index.ts";
import { useOthersDecisions } from "../board/live.ts";
import { useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { Checks } from "../tasks/checks.tsx";
import { ContractTerms } from "../tasks/contract.tsx";
import { verdicts } from "../tasks/decisions.tsx";
import { TaskEffects } from "../tasks/effects.tsx";
import { StatusMark, TaskLink } from "../tasks/marks.tsx";
import { Standing } from "../tasks/standing.tsx";
import { Actions } from "../ui/actions.tsx";
import { Fold } from "../ui/fold.tsx";
import { cost, duration, plural, revealHidden } from "../ui/format.ts";
import { useKeys } from "../ui/keys.ts";
import { Badge, Section } from "../ui/layout.tsx";
import { gistOf } from "../ui/markdown.tsx";
import { Loaded } from "../ui/states.tsx";
import { Changes } from "../work/changes.tsx";
import { CommentBox } from "../work/comment-box.tsx";
import { useDrafts } from "../work/drafts.ts";
import { Runs } from "../work/live-run.tsx";
import { Transcripts } from "../work/transcript.tsx";
import { type Entry, followUpText } from "./entries.ts";

type Reply = Output<"getTask">;

function Work({ task, inheritedConstraints }: Reply): ReactNode {
  const constraints = inheritedConstraints.length + task.contract.constraints.length;
  const summary = (
    <>
      <strong>Contract</strong>
      <bdi className="muted grow one-line">{gistOf(task.contract.outcome.slice(0, 300))}</bdi>
      {constraints > 0 && <Badge>{plural(constraints, "constraint")}</Badge>}
    </>
  );
  const contract = (
    <Fold summary={summary}>
      <div className="stack roomy">
        <ContractTerms task={task} inherited={inheritedConstraints} withoutChecks />
      </div>
    </Fold>
  );
  if (task.status === "active")
    return (
      <>
        {contract}
        <Runs task={task} />
      </>
    );
  return (
    <>
      {task.escalation && <TaskEffects task={task} unsettled />}
      <Standing task={task} />
      {contract}
      <Section title="Checks">
        <Checks checks={task.contract.checks} results={task.verification?.checks} />
      </Section>
      {task.verification && (
        <Section title="Changes">
          <Changes task={task} />
        </Section>
      )}
      <Section title="Transcript">
        <Transcripts task={task} />
      </Section>
    </>
  );
}

function Reviewed({ entry, keep, ...reply }: Reply & { entry: Entry; keep: () => void }): ReactNode {
  const { task } = reply;
  const viewer = useViewer();
  const navigate = useNavigate();
  const drafts = useDrafts(task.id);
  useKeys({ o: () => navigate(`/tasks/${task.id}`) });
  const keeps = task.status === "done" && viewer.can("sendBack");
  const actions = [
    keeps && ({ label: "Keep", key: "a", tone: "primary", run: keep } as const),
    ...(entry.followUp && isOpen(entry.followUp.status) ? [] : verdicts(viewer, task)),
  ];
  return (
    <>
      <div className="stack tight">
        <span className="inline muted">
          <TaskLink id={task.id} />
          <StatusMark status={task.status} />
          {task.project && <Badge>{task.project}</Badge>}
          <span>{cost(task.spent)}</span>
          {task.status !== "active" && task.spent.seconds >= 1 && <span>in {duration(task.spent.seconds)}</span>}
          {entry.followUp && (
            <Link className="link" to={`/tasks/${entry.followUp.id}`}>
              {followUpText(entry.followUp)}
            </Link>
          )}
        </span>
        <h2 className="task-title prose">{revealHidden(task.title)}</h2>
      </div>
      <div className="review-actions inline">
        <Actions actions={actions} />
        {drafts.length > 0 && <Badge tone="accent">{plural(drafts.length, "comment")} to send</Badge>}
      </div>
      <Work {...reply} />
      <CommentBox task={task} />
    </>
  );
}

export function ReviewDetail({ entry, keep }: { entry: Entry; keep: () => void }): ReactNode {
  useOthersDecisions(entry.id);
  return (
    <Loaded query={useRead("getTask", { id: entry.id })}>
      {(reply) => <Reviewed {...{ entry, keep }} {...reply} />}
    </Loaded>
  );
}
