import type { ReactNode } from "react";
import type { Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import type { Values } from "../ui/values.ts";
import { Checks } from "./checks.tsx";

const RESULTS = { "": "Choose…", pass: "Pass", fail: "Fail", unverified: "Could not verify" };

/** The verification is claimed only on sending, so that an open dialog keeps no verifier from it. */
export function VerdictDialog({ task }: { task: Task }): ReactNode {
  const waiting = task.verification?.checks.filter(({ result }) => result === "pending").map(({ id }) => id);
  const pending = task.contract.checks.filter(
    ({ id, kind }) => waiting?.includes(id) && ["review", "command"].includes(kind),
  );
  const judge = async (values: Values): Promise<string> => {
    const results = pending.map(({ id }) => ({
      checkId: id,
      result: values.required(`${id}.result`) as "pass" | "fail" | "unverified",
      evidence: values.required(`${id}.evidence`),
    }));
    const { allocation } = await board.claim({ taskId: task.id, project: task.project ?? undefined, leaseSeconds: 60 });
    if (!allocation) throw new Error("You cannot take this verification: a verifier holds it, or the board is paused.");
    try {
      const { verification } = (await board.getTask({ id: task.id })).task;
      if (verification?.submittedAt !== task.verification?.submittedAt)
        throw new Error("It has been submitted again since you opened this. Close this and read the new submission.");
      return `#${task.id} is ${(await board.verdict({ id: allocation.id, results })).task.status}.`;
    } catch (error) {
      await board.release({ id: allocation.id }).catch(() => undefined);
      throw error;
    }
  };
  return (
    <FormDialog title={`Verify #${task.id}`} submit="Give verdict" onSubmit={judge}>
      {pending.map((check) => (
        <div key={check.id} className="stack">
          <Checks checks={[check]} />
          <SelectField label="Result" name={`${check.id}.result`} options={RESULTS} required />
          <TextField
            label="Evidence"
            name={`${check.id}.evidence`}
            required
            placeholder="What you ran or read, and what you saw"
          />
        </div>
      ))}
    </FormDialog>
  );
}
