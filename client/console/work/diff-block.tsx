import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import {
  type ChangeData,
  Decoration,
  Diff,
  getChangeKey,
  Hunk,
  type HunkData,
  type RenderGutter,
} from "react-diff-view";
import { numbered } from "../ui/layout.tsx";
import { type Draft, useDrafts } from "./drafts.ts";
import { LineCommentDraft, LineCommentForm, lineName } from "./line-comment.tsx";

const LINE_PX = 20;
const SIGNS = { insert: "+", delete: "−", normal: "" };

export interface BlockProps {
  hunks: HunkData[];
  place: Pick<Draft, "taskId" | "diffId" | "file">;
  takesComments: boolean;
  /** Drawn at once, wherever it lies. */
  eager: boolean;
}

function lineOf(change: ChangeData): Pick<Draft, "line" | "side" | "changeKey"> {
  const line = change.type === "normal" ? change.newLineNumber : change.lineNumber;
  return { line, side: change.type === "delete" ? "old" : "new", changeKey: getChangeKey(change) };
}

/** The arrow keys walk the lines, so that a file is one stop for Tab and not thousands. */
function walkLines(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const lines = [...document.querySelectorAll<HTMLElement>(".line-mark")];
  lines[lines.indexOf(event.currentTarget) + step]?.focus();
}

function Lines({ hunks, place, takesComments }: BlockProps): ReactNode {
  const [writing, setWriting] = useState<ChangeData>();
  const mark = useRef<HTMLElement>(null);
  const kept = useDrafts(place.taskId).filter(({ diffId, file }) => diffId === place.diffId && file === place.file);
  const close = (): void => {
    setWriting(undefined);
    mark.current?.focus();
  };
  const widgets: Record<string, ReactNode> = {};
  for (const change of takesComments ? hunks.flatMap(({ changes }) => changes) : []) {
    const line = lineOf(change);
    const draft = kept.find(({ changeKey }) => changeKey === line.changeKey);
    if (change === writing)
      widgets[line.changeKey] = <LineCommentForm draft={draft ?? { ...place, ...line, text: "" }} close={close} />;
    else if (draft) widgets[line.changeKey] = <LineCommentDraft draft={draft} edit={() => setWriting(change)} />;
  }
  const first = hunks[0]?.changes[0];
  const renderGutter = useCallback<RenderGutter>(
    ({ change, side, renderDefault }) => {
      if (side === "old") return renderDefault();
      const content = (
        <>
          {renderDefault()}
          <span className="sign">{SIGNS[change.type]}</span>
        </>
      );
      if (!takesComments) return content;
      return (
        <button
          type="button"
          className="line-mark"
          tabIndex={change === first ? 0 : -1}
          aria-label={`Comment on ${lineName(lineOf(change))}`}
          onKeyDown={walkLines}
          onClick={({ currentTarget }) => {
            mark.current = currentTarget;
            setWriting(change);
          }}
        >
          {content}
        </button>
      );
    },
    [takesComments, first],
  );
  return (
    <Diff viewType="unified" diffType="modify" {...{ hunks, widgets, renderGutter }}>
      {() =>
        numbered(hunks).flatMap(([key, hunk]) => [
          ...(hunk.content ? [<Decoration key={`head ${key}`}>{hunk.content}</Decoration>] : []),
          <Hunk key={key} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}

/** Some lines of a file. Until they come near the window they are only a space of about their height. */
export function DiffBlock(props: BlockProps): ReactNode {
  const [near, setNear] = useState(props.eager);
  const space = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.some((one) => one.isIntersecting) && setNear(true));
    if (space.current) observer.observe(space.current);
    return () => observer.disconnect();
  }, []);
  if (near) return <Lines {...props} />;
  const lines = props.hunks.reduce((sum, { changes }) => sum + changes.length, 0);
  return (
    <div className="diff-space" style={{ height: lines * LINE_PX }}>
      <div ref={space} />
    </div>
  );
}
