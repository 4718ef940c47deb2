import { type ReactNode, useRef, useState } from "react";
import { isOpen, LIMITS, type Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useViewer } from "../board/viewer.ts";
import { CheckField, TextField } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { useKeys } from "../ui/keys.ts";
import type { Values } from "../ui/values.ts";

function effectOf({ status }: Task): string {
  if (status === "active") return "The agent must read it before it goes on, and it stays in every later brief.";
  return isOpen(status) ? "It stays in every later brief." : "The task is closed, so this is only kept in its history.";
}

export function CommentBox({ task }: { task: Task }): ReactNode {
  // Workers and verifiers comment only on what they hold, which nobody does from here.
  const allowed = useViewer().can("comment", "resolve") && task.status !== "duplicate";
  const [sent, setSent] = useState(0);
  const box = useRef<HTMLTextAreaElement>(null);
  useKeys(allowed ? { w: () => box.current?.focus() } : {});
  if (!allowed) return null;
  const open = isOpen(task.status);
  const send = async (values: Values): Promise<string> => {
    const kind = open && !values.flag("plain") ? "guidance" : "plain";
    await board.comment({ id: task.id, body: values.required("body"), kind });
    setSent(sent + 1);
    return `Commented on #${task.id}.`;
  };
  return (
    <div className="comment-box">
      <Form key={sent} submit="Comment" onSubmit={send} onCancel={() => box.current?.blur()}>
        <TextField
          ref={box}
          label={task.status === "active" ? "Steer this run" : "Add a comment"}
          name="body"
          required
          maxLength={LIMITS.text}
          aria-keyshortcuts="w"
          hint={effectOf(task)}
        />
        {open && <CheckField label="Only a note: it decides nothing" name="plain" />}
      </Form>
    </div>
  );
}
