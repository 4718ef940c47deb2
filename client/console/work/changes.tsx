import { lazy, type ReactNode, Suspense } from "react";
import { latestDiff } from "../../../worker/protocol/attachments.ts";
import type { Task } from "../../sdk/index.ts";
import { useAttachments } from "../board/attachments.ts";
import { useViewer } from "../board/viewer.ts";
import { Loaded, Loading, Notice } from "../ui/states.tsx";
import type { DiffViewProps } from "./diff-view.tsx";
import { maySendBack } from "./send-back.tsx";

const DiffView = lazy(() => import("./diff-view.tsx"));

export function AttachedDiff(props: DiffViewProps): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <DiffView key={props.attachment.id} {...props} />
    </Suspense>
  );
}

/** The diff that stands for a task's work. */
export function Changes({ task }: { task: Task }): ReactNode {
  const takesComments = maySendBack(useViewer(), task);
  const heldFor = task.escalation?.reason === "changed_checks" ? task.escalation.detail : undefined;
  return (
    <Loaded query={useAttachments(task)}>
      {(attachments) => {
        const attachment = latestDiff(attachments);
        if (!attachment)
          return <p className="muted">The board has no diff of this task. None was attached, or it has expired.</p>;
        const outdated =
          attachment.allocationKind === "verification" && attachment.createdAt < (task.verification?.submittedAt ?? "");
        return (
          <>
            {outdated && <Notice>This diff is of an earlier submission. No verifier has attached the latest.</Notice>}
            <AttachedDiff {...{ attachment, heldFor, takesComments }} />
          </>
        );
      }}
    </Loaded>
  );
}
