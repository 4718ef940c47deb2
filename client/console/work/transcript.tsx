import { type ReactNode, useMemo, useState } from "react";
import type { Attachment, Stretch } from "../../../worker/protocol/attachments.ts";
import { readTranscript, type TranscriptEntry, type TranscriptItem } from "../../../worker/protocol/transcript.ts";
import type { Task } from "../../sdk/index.ts";
import { useAttachments, useAttachmentText } from "../board/attachments.ts";
import { Fold } from "../ui/fold.tsx";
import { cost, reveal } from "../ui/format.ts";
import { Badge, CodeBlock, numbered } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Loaded } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";

const ROWS_SHOWN = 200;
const GIST_CHARS = 200;

type Result = Extract<TranscriptEntry, { type: "result" }>;

interface Row {
  item: TranscriptItem;
  result?: Result;
}

/** Each call with its result. A result whose call was left out stands alone. */
function rowsOf(items: TranscriptItem[]): Row[] {
  const rows: Row[] = [];
  const unanswered = new Map<string, Row>();
  for (const item of items) {
    const call = item.type === "result" && unanswered.get(item.id);
    if (call) {
      call.result = item;
      unanswered.delete(item.id);
      continue;
    }
    const row = { item };
    rows.push(row);
    if (item.type === "call") unanswered.set(item.id, row);
  }
  return rows;
}

function Folded({
  name,
  text,
  badge,
  result,
}: {
  name: string;
  text: string;
  badge?: ReactNode;
  result?: Result;
}): ReactNode {
  const summary = (
    <>
      <bdi className="tool">{reveal(name)}</bdi>
      <span className="gist grow">{reveal(text.slice(0, GIST_CHARS))}</span>
      {badge}
    </>
  );
  return (
    <Fold className="call" summary={summary}>
      <CodeBlock>{text}</CodeBlock>
      {result && <CodeBlock>{result.text || "(no output)"}</CodeBlock>}
    </Fold>
  );
}

function Entry({ item, result, live }: Row & { live: boolean }): ReactNode {
  switch (item.type) {
    case "gap":
      return (
        <p className="callout warn">Some of this run is not on the board. The whole is on the runner's machine.</p>
      );
    case "text":
      return <Markdown>{item.text}</Markdown>;
    case "prompt":
      return <Folded name="Prompt" text={item.text} />;
    case "result":
      return <Folded name="Result" text={item.text} badge={item.error && <Badge tone="bad">failed</Badge>} />;
    case "call": {
      const badge = result?.error ? (
        <Badge tone="bad">failed</Badge>
      ) : (
        !result && live && <Badge tone="accent">running</Badge>
      );
      return <Folded name={item.tool} text={item.text} {...{ badge, result }} />;
    }
    case "notice":
      return <p className="callout warn prose">{reveal(item.text)}</p>;
    case "end":
      return (
        <p className="muted prose">
          The run ended: {reveal(item.text)} {(item.usd ?? item.tokens) !== undefined && `(${cost(item)})`}
        </p>
      );
  }
}

function Rows({ stretches, live }: { stretches: Stretch[]; live: boolean }): ReactNode {
  const rows = useMemo(() => rowsOf(readTranscript(stretches)), [stretches]);
  const [shown, setShown] = useState(ROWS_SHOWN);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do.
    <div className={live ? "transcript live" : "transcript"} role="log" aria-label="Transcript" tabIndex={0}>
      <div className="stack tight">
        {rows.length > shown && (
          <button type="button" className="more" onClick={() => setShown(shown + ROWS_SHOWN)}>
            Show earlier
          </button>
        )}
        {numbered(rows)
          .slice(-shown)
          .map(([key, row]) => (
            <Entry key={key} {...row} live={live} />
          ))}
      </div>
    </div>
  );
}

/** One run. While it is live, it grows and keeps its end in view. */
export function Transcript({ attachment }: { attachment: Attachment }): ReactNode {
  return <Loaded query={useAttachmentText(attachment)}>{(text) => <Rows {...text} />}</Loaded>;
}

/** A task's runs, with the worker's latest open. `held` says that an agent is at it now. */
export function Transcripts({ task, held = false }: { task: Task; held?: boolean }): ReactNode {
  const list = (attachments: Attachment[]): ReactNode => {
    const runs = attachments.filter(({ kind }) => kind === "transcript");
    const latest = runs.findLast(({ allocationKind, live }) => live || allocationKind === "work") ?? runs.at(-1);
    if (!latest)
      return (
        <p className="muted">
          {held
            ? "No call has been reported yet."
            : "The board has no transcript of this task. None was attached, or it has expired."}
        </p>
      );
    return numbered(runs).map(([index, run]) => (
      <Fold
        key={run.id}
        open={run === latest}
        summary={
          <>
            <strong>Run {index + 1}</strong>
            <span className="muted grow">
              by {run.agent}
              {run.allocationKind === "verification" && ", reviewing"}
            </span>
            {run.live ? <Badge tone="good">live</Badge> : <Ago time={run.createdAt} />}
          </>
        }
      >
        <Transcript attachment={run} />
      </Fold>
    ));
  };
  return (
    <div className="stack tight">
      <Loaded query={useAttachments(task, held)}>{list}</Loaded>
    </div>
  );
}
