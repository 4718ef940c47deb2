import type { ReactNode } from "react";
import { isHold } from "../../../worker/protocol/tasks.ts";
import type { Escalation, Question, Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { reveal, words } from "../ui/format.ts";
import { Badge, CodeBlock, numbered, Section } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Ago } from "../ui/time.tsx";
import { perform } from "../ui/toasts.tsx";
import { Evidence, ResultBadge } from "./checks.tsx";
import { JsonSection } from "./contract.tsx";
import { mayDecide, targetOf } from "./decisions.tsx";
import { TaskLink } from "./marks.tsx";
import { Moment, StepChanges } from "./moments.tsx";

interface StandingProps {
  task: Task;
  /** Why no agent that asks for work will take it. */
  unfit?: string;
}

function Asked({ task, question }: { task: Task; question: Question }): ReactNode {
  const viewer = useViewer();
  const options = numbered(question.options ?? []);
  const answer = (guidance: string): Promise<void> =>
    perform(() => board.resolve({ ...targetOf(task), action: "retry", guidance }), `Answered #${task.id}.`);
  return (
    <Section title="Question">
      <div className="lead">
        <Markdown>{question.text}</Markdown>
      </div>
      {mayDecide(viewer, task) ? (
        <Actions
          stacked
          actions={options.map(([index, label]) => ({ label, key: `${(index + 1) % 10}`, run: () => answer(label) }))}
        />
      ) : (
        <ol className="bullets">
          {options.map(([index, option]) => (
            <li key={index} className="prose">
              {option}
            </li>
          ))}
        </ol>
      )}
      {question.recommendation && (
        <p className="prose">
          <Badge tone="accent">Recommended</Badge> {question.recommendation}
        </p>
      )}
    </Section>
  );
}

function Trace({ trace: { steps, failedChecks, failures, calls = [] } }: Pick<Escalation, "trace">): ReactNode {
  if (steps.length + failedChecks.length + failures.length + calls.length === 0) return null;
  return (
    <Section title="Trace">
      <ol className="timeline">
        {numbered(failures).map(([key, { at, detail }]) => (
          <Moment key={key} at={at} tone="bad" title="An attempt failed">
            <p className="prose">{detail}</p>
          </Moment>
        ))}
        {steps.map((step) => (
          <Moment
            key={step.step}
            at={step.at}
            tone={step.progress ? "good" : "warn"}
            title={`Step ${step.step} by ${step.agent}${step.progress ? "" : ": no progress"}`}
          >
            <StepChanges {...step} />
          </Moment>
        ))}
        {failedChecks.map((result) => (
          <Moment
            key={result.id}
            tone="bad"
            title={
              <>
                Check {result.id} <ResultBadge result={result.result} />
              </>
            }
          >
            <Evidence result={result} />
          </Moment>
        ))}
        {calls.length > 0 && (
          <Moment title="Its last tool calls">
            <CodeBlock>{calls.join("\n")}</CodeBlock>
          </Moment>
        )}
      </ol>
    </Section>
  );
}

function Waits({ task, unfit }: StandingProps): ReactNode {
  const waits = task.waitingOn.filter(({ gate }) => gate !== "escalation");
  if (unfit) return <p className="callout warn prose">{unfit}</p>;
  if (waits.length === 0) return task.status === "queued" && <p className="callout">Ready: it passes every gate.</p>;
  return (
    <Section title="Why it waits">
      <ul className="rows">
        {numbered(waits).map(([key, { gate, detail, who, taskId }]) => (
          <li key={key} className="line-up">
            <Badge tone="warn">{words(gate)}</Badge>
            <span className="prose grow">
              {detail} {taskId && taskId !== task.id && <TaskLink id={taskId} />}
            </span>
            <span className="muted minor">{who === "board" ? "passes by itself" : `up to: ${who}`}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

const HOW = { checks: "Its checks passed", override: "An operator overrode its checks", imported: "Imported as done" };

/** Where a task stands, and why. */
export function Standing({ task, unfit }: StandingProps): ReactNode {
  const { escalation, result, verification } = task;
  const held = isHold(escalation?.reason);
  return (
    <>
      {escalation?.question && <Asked task={task} question={escalation.question} />}
      {escalation && !escalation.question && (
        <p className={`callout prose ${held ? "warn" : "bad"}`}>
          <strong>{words(escalation.reason)}.</strong> {reveal(escalation.detail)}
        </p>
      )}
      {escalation && !held && <Trace trace={escalation.trace} />}
      {result && (
        <p className={`callout ${result.how === "checks" ? "good" : "warn"}`}>
          <strong>{HOW[result.how]}.</strong>
          {verification?.accepted && ` ${verification.accepted.by} accepted it when it was held.`}
        </p>
      )}
      {result?.summary && <Markdown>{result.summary}</Markdown>}
      {task.lesson && task.status === "proposed" && (
        <p className="callout">
          This is a lesson. Once approved, its title is a house rule of {task.project ?? "the board"}.
        </p>
      )}
      <Waits {...{ task, unfit }} />
      {(held || task.status === "verifying") && verification && (
        <Section title="Submission" aside={<Ago time={verification.submittedAt} />}>
          <Markdown>{verification.summary ?? "It came with no summary."}</Markdown>
        </Section>
      )}
      <JsonSection title="Output" value={task.output} />
    </>
  );
}
