import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Attachment } from "../../../worker/protocol/attachments.ts";
import { type BoardEvent, type CheckResult, type Comment, isDecision, type Task } from "../../sdk/index.ts";
import { Why } from "../allocations/why.tsx";
import { useAttachments } from "../board/attachments.ts";
import { board } from "../board/client.ts";
import { usePages } from "../board/reads.ts";
import { Fold } from "../ui/fold.tsx";
import { cost, duration, words } from "../ui/format.ts";
import { Badge, Code } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { More, Paged } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { AttachedDiff } from "../work/changes.tsx";
import { Transcript } from "../work/transcript.tsx";
import { asText, type Stretch, stretchesOf } from "./attempts.ts";
import { Evidence, ResultBadge } from "./checks.tsx";
import { describeEvent } from "./describe-event.ts";
import { Moment, StepChanges } from "./moments.tsx";

const PAGE = 200;
const TONES: Record<string, string> = { "task.done": "good", "task.escalated": "bad", "budget.warning": "warn" };

function CommentMoment({ comment }: { comment: Comment }): ReactNode {
  const { kind, author, role, body, file, line, createdAt } = comment;
  const title = (
    <>
      {kind === "plain" ? "Comment" : words(kind)} <span className="muted">by {`${author} (${role})`}</span>
    </>
  );
  return (
    <Moment at={createdAt} title={title}>
      <div className={isDecision(comment) ? "comment decision" : "comment"}>
        {file && <Code>{line ? `${file}:${line}` : file}</Code>}
        <Markdown>{body}</Markdown>
      </div>
    </Moment>
  );
}

/** The results that an event brought. A check that passed or waits at a submit says nothing yet. */
function resultsIn(event: BoardEvent): CheckResult[] {
  if (event.type === "verdict.recorded") return event.data.results;
  if (event.type !== "task.submitted" && event.type !== "task.checked") return [];
  return event.data.checks.filter(({ result, by }) => result === "fail" && !by);
}

function EventMoment({ event, before }: { event: BoardEvent; before: Map<string, string> }): ReactNode {
  if (event.type === "step.recorded") {
    const { step, progress, set } = event.data;
    return (
      <Moment at={event.at} tone={progress ? "good" : "warn"} title={`Step ${step}${progress ? "" : ": no progress"}`}>
        <StepChanges {...event.data} set={asText(set)} before={before} />
      </Moment>
    );
  }
  const gist = describeEvent(event);
  const results = resultsIn(event);
  const title = (
    <>
      {words(event.type)} <span className="muted">by {event.actor}</span>
    </>
  );
  return (
    <Moment
      at={event.at}
      tone={results.some(({ result }) => result === "fail") ? "bad" : TONES[event.type]}
      title={title}
    >
      {gist && <p className="prose muted">{gist}</p>}
      {results.map((result) => (
        <div key={result.id}>
          <span className="inline">
            Check {result.id} ({result.kind}) <ResultBadge result={result.result} />
          </span>
          <Evidence result={result} />
        </div>
      ))}
    </Moment>
  );
}

function StretchView({ stretch, attachments }: { stretch: Stretch; attachments: Attachment[] }): ReactNode {
  const { at, grant, attempt, endedAt, entries, spend } = stretch;
  const moments = (
    <ol className="timeline">
      {entries.map((entry) =>
        "comment" in entry ? (
          <CommentMoment key={`comment ${entry.comment.id}`} {...entry} />
        ) : (
          <EventMoment key={entry.event.seq} {...entry} />
        ),
      )}
    </ol>
  );
  if (!grant) return moments;
  const name = grant.kind === "work" ? `Attempt ${attempt}` : `Verification of attempt ${attempt}`;
  return (
    <section className="card stack" aria-label={name}>
      <div className="line-up">
        <span className="grow inline">
          <strong>{name}</strong>
          <span>{grant.agent}</span>
          {endedAt ? (
            <span className="muted">{duration((Date.parse(endedAt) - Date.parse(at)) / 1000)}</span>
          ) : (
            <Badge tone="good">live</Badge>
          )}
          {spend.usd + spend.tokens > 0 && <span className="muted">{cost(spend)}</span>}
        </span>
        <Ago time={at} />
      </div>
      {grant.kind === "work" && <Why why={grant.why} />}
      {moments}
      {attachments
        .filter(({ allocationId }) => allocationId === grant.allocationId)
        .map((attachment) => (
          <Fold key={attachment.id} summary={attachment.kind === "diff" ? "What changed" : "Transcript"}>
            {attachment.kind === "diff" ? (
              <AttachedDiff attachment={attachment} />
            ) : (
              <Transcript attachment={attachment} />
            )}
          </Fold>
        ))}
    </section>
  );
}

/** A task's story by attempt, with what was said in between. */
export function Timeline({ task }: { task: Task }): ReactNode {
  const taskId = task.id;
  const query = useInfiniteQuery({
    queryKey: ["listEvents", { taskId }],
    queryFn: ({ pageParam, signal }) =>
      board.listEvents({ taskId, project: task.project ?? undefined, after: pageParam, limit: PAGE }, { signal }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next, head }) => (next < head ? next : undefined),
  });
  const comments = usePages("listComments", { id: taskId, limit: PAGE }, (reply) => reply.comments);
  const attachments = useAttachments(task).data ?? [];
  return (
    <>
      <Paged pages={{ ...query, data: query.data?.pages.flatMap(({ events }) => events) }} empty={null}>
        {(events) =>
          stretchesOf(events, comments.data ?? [], !query.hasNextPage).map((stretch) => (
            <StretchView key={stretch.key} {...{ stretch, attachments }} />
          ))
        }
      </Paged>
      {!query.hasNextPage && <More pages={comments} />}
    </>
  );
}
