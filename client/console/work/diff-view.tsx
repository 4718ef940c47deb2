import "react-diff-view/style/index.css";
import { type ReactNode, useMemo } from "react";
import type { Attachment, Stretch } from "../../../worker/protocol/attachments.ts";
import { useAttachmentText } from "../board/attachments.ts";
import { Fold } from "../ui/fold.tsx";
import { count, plural, reveal } from "../ui/format.ts";
import { useKeys } from "../ui/keys.ts";
import { Badge, CodeBlock, numbered } from "../ui/layout.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { DiffBlock } from "./diff-block.tsx";
import { type DiffFile, readDiff } from "./diff-files.ts";

const EAGER_FILES = 3;

export interface DiffViewProps {
  attachment: Attachment;
  /** Why a verifier held this work, if one did. */
  heldFor?: string;
  takesComments?: boolean;
}

function Size({ files }: { files: DiffFile[] }): ReactNode {
  const sum = (field: "added" | "removed"): string => count(files.reduce((total, file) => total + file[field], 0));
  return (
    <span className="diff-size">
      <ins>+{sum("added")}</ins> <del>−{sum("removed")}</del>
    </span>
  );
}

function FileHead({ file }: { file: DiffFile }): ReactNode {
  return (
    <>
      <bdi className="path">{reveal(file.path)}</bdi>
      {file.judges && <Badge tone="warn">{file.notes.includes("new") ? "adds" : "changes"} a check</Badge>}
      <span className="muted prose grow">{reveal(file.notes.join(", "))}</span>
      <Size files={[file]} />
    </>
  );
}

function Files({
  attachment,
  heldFor,
  takesComments = false,
  stretches,
}: DiffViewProps & { stretches: Stretch[] }): ReactNode {
  const { files, loose, cut } = useMemo(() => readDiff(stretches, heldFor), [stretches, heldFor]);
  useKeys(takesComments ? { l: () => document.querySelector<HTMLElement>(".line-mark")?.focus() } : {});
  if (files.length + loose.length === 0 && !cut) return <p className="muted">The work changes no file.</p>;
  return (
    <div className="stack">
      <p className="inline muted">
        {plural(files.length, "file")} <Size files={files} />
        {takesComments && (
          <span>
            Click a line's number to comment on it<span className="minor">, or press L and use the arrow keys</span>.
          </span>
        )}
      </p>
      {cut && <Notice>The middle of this diff is not on the board. The whole is on the runner's machine.</Notice>}
      {attachment.allocationKind === "work" && (
        <Notice tone="info">The worker attached this diff itself. No verifier made it.</Notice>
      )}
      {numbered(files).map(([index, file]) => (
        <Fold
          key={index}
          open
          className={file.judges ? "diff-file judges" : "diff-file"}
          summary={<FileHead file={file} />}
        >
          {numbered(file.blocks).map(([block, hunks]) => (
            <DiffBlock
              key={block}
              {...{ hunks, takesComments }}
              place={{ taskId: attachment.taskId, diffId: attachment.id, file: file.path }}
              eager={block === 0 && index < EAGER_FILES}
            />
          ))}
        </Fold>
      ))}
      {numbered(loose).map(([key, text]) => (
        <Fold key={key} className="diff-file" summary="Lines whose file is not known">
          <CodeBlock>{text}</CodeBlock>
        </Fold>
      ))}
    </div>
  );
}

export default function DiffView(props: DiffViewProps): ReactNode {
  return (
    <Loaded query={useAttachmentText(props.attachment)}>
      {({ stretches }) => <Files {...props} stretches={stretches} />}
    </Loaded>
  );
}
