import type { ReactNode } from "react";
import { REVIEW_LIMITS } from "../../../worker/protocol/review.ts";
import { TextField } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Badge } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import type { Values } from "../ui/values.ts";
import { type Draft, dropDrafts, saveDraft } from "./drafts.ts";

export function lineName({ line, side }: Pick<Draft, "line" | "side">): string {
  return `${side === "old" ? "removed " : ""}line ${line}`;
}

export function LineCommentForm({ draft, close }: { draft: Draft; close: () => void }): ReactNode {
  const save = async (values: Values): Promise<void> => {
    const text = values.text("text");
    if (text === undefined) dropDrafts([draft]);
    else saveDraft({ ...draft, text });
    close();
  };
  return (
    <div className="line-comment">
      <Form submit="Keep comment" onSubmit={save} onCancel={close}>
        <TextField
          label={`Comment on ${lineName(draft)}`}
          name="text"
          autoFocus
          defaultValue={draft.text}
          maxLength={REVIEW_LIMITS.remarkChars}
          hint="It goes to the agent when you send the work back. Ctrl+Enter keeps it."
        />
      </Form>
    </div>
  );
}

export function LineCommentDraft({ draft, edit }: { draft: Draft; edit: () => void }): ReactNode {
  return (
    <div className="line-comment kept">
      <Markdown>{draft.text}</Markdown>
      <span className="inline">
        <Badge tone="accent">not sent yet</Badge>
        <button type="button" className="quiet" onClick={edit}>
          Edit
        </button>
        <button type="button" className="quiet" onClick={() => dropDrafts([draft])}>
          Remove
        </button>
      </span>
    </div>
  );
}
