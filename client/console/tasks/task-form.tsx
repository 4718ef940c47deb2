import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { LIMITS, type Task, type TaskInput } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { CheckField, Field, ListField, SelectField, TextField } from "../ui/fields.tsx";
import { changesFrom, parseValue, type Values, valueText } from "../ui/values.ts";
import { BudgetFields, readBudgetChange } from "./budget.tsx";
import { ChecksField, readChecks } from "./checks-field.tsx";

const PRIORITIES = { 0: "P0, first", 1: "P1", 2: "P2", 3: "P3", 4: "P4, last" };

/** A time as a `datetime-local` box holds it: in this zone, to the minute. */
function localTime(time: string | null | undefined): string | undefined {
  if (!time) return undefined;
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** A box that was not touched gives the time back whole, with its seconds. */
function readTime(values: Values, name: "notBefore" | "dueAt", task?: Task): string | null | undefined {
  const typed = values.text(name);
  if (typed === localTime(task?.[name])) return task?.[name];
  return typed ? new Date(typed).toISOString() : null;
}

function Placement({ task, parent }: { task?: Task; parent?: number }): ReactNode {
  const { isOperator } = useViewer();
  const project = useProject();
  const locked = task?.needsOperator && !isOperator;
  return (
    <>
      <div className="field-row">
        <SelectField label="Priority" name="priority" options={PRIORITIES} defaultValue={task?.priority ?? 2} />
        <Field label="Assignee" name="assignee" defaultValue={task?.assignee ?? ""} placeholder="Any worker" />
        <Field label="Parent" name="parent" type="number" min={1} defaultValue={task?.parent ?? parent} />
        <Field
          label="Depends on"
          name="dependsOn"
          pattern="[\d#, ]*"
          defaultValue={task?.dependsOn.join(", ")}
          placeholder="12, 14"
        />
      </div>
      <div className="field-row">
        <ListField label="Labels" name="labels" items={task?.labels} />
        <ListField label="Scope" name="scope" items={task?.contract.scope} placeholder="src/orders/**" />
        <ListField label="Watch" name="watch" items={task?.contract.watch} placeholder="State key, or fact:KEY" />
      </div>
      <div className="field-row">
        <ListField label="Skills" name="requires" items={task?.requires} placeholder="That its worker needs" />
        <ListField label="Protected" name="protect" items={task?.contract.protect} placeholder="fixtures/**" />
        {!task && !parent && <Field label="Project" name="project" defaultValue={project} placeholder="None" />}
      </div>
      <TextField
        label="Input"
        name="input"
        className="line"
        rows={1}
        defaultValue={valueText(task?.contract.input ?? undefined)}
        placeholder="JSON for the worker"
      />
      <div className="field-row">
        <Field label="Due" name="dueAt" type="datetime-local" defaultValue={localTime(task?.dueAt)} />
        <Field label="Not before" name="notBefore" type="datetime-local" defaultValue={localTime(task?.notBefore)} />
        <Field label="Dedup key" name="dedupKey" defaultValue={task?.dedupKey ?? ""} />
      </div>
      {locked ? (
        <input type="hidden" name="needsOperator" />
      ) : (
        <CheckField label="Only an operator may admit it" name="needsOperator" defaultChecked={task?.needsOperator} />
      )}
    </>
  );
}

function TaskFields({ task, parent }: { task?: Task; parent?: number }): ReactNode {
  const policy = useRead("getPolicy", {}).data?.policy;
  const contract = task?.contract;
  return (
    <>
      <Field label="Title" name="title" required maxLength={LIMITS.title} defaultValue={task?.title} />
      <TextField
        label="Outcome"
        name="outcome"
        defaultValue={contract?.outcome}
        placeholder="What is true when it is done"
      />
      <ListField label="Constraints" name="constraints" items={contract?.constraints} placeholder="Add a constraint…" />
      <ChecksField
        label="Checks"
        name="checks"
        checks={contract?.checks}
        hint="With none, the policy's default checks apply."
      />
      <BudgetFields
        label="Budget"
        name="budget"
        budget={contract?.budget}
        otherwise={contract?.budget ?? policy?.defaultBudget}
      />
      <Placement task={task} parent={parent} />
    </>
  );
}

function readTask(values: Values, task?: Task): TaskInput {
  const checks = readChecks(values, "checks");
  const [protect, input] = [values.all("protect"), values.text("input")];
  return {
    title: values.required("title"),
    outcome: values.text("outcome") ?? values.required("title"),
    constraints: values.all("constraints"),
    checks: task || checks.length > 0 ? checks : undefined,
    budget: readBudgetChange(values, task?.contract.budget),
    scope: values.all("scope"),
    watch: values.all("watch"),
    priority: values.number("priority"),
    labels: values.all("labels"),
    assignee: values.text("assignee")?.trim() ?? null,
    parent: values.number("parent") ?? null,
    dependsOn: values.ids("dependsOn"),
    requires: values.all("requires").map((skill) => skill.trim()),
    protect: task || protect.length > 0 ? protect : undefined,
    input: input === undefined ? task && null : parseValue(input),
    notBefore: readTime(values, "notBefore", task),
    dueAt: readTime(values, "dueAt", task),
    dedupKey: values.text("dedupKey") ?? null,
    needsOperator: values.flag("needsOperator"),
  };
}

export function ProposeDialog({ parent }: { parent?: number }): ReactNode {
  const navigate = useNavigate();
  const propose = async (values: Values): Promise<string> => {
    const { task, similar } = await board.propose({ ...readTask(values), project: values.text("project")?.trim() });
    void navigate(`/tasks/${task.id}`);
    return `Proposed #${task.id}.${similar[0] ? ` It looks like #${similar[0].id}.` : ""}`;
  };
  return (
    <FormDialog title="Propose a task" submit="Propose" wide onSubmit={propose}>
      <TaskFields parent={parent} />
    </FormDialog>
  );
}

/** A task as its form gives it back when nothing is touched: boxes change line ends, and a title holds none. */
function asShown(task: Task): object {
  const unix = JSON.stringify({ ...task, ...task.contract }, (_, value) =>
    typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value,
  );
  return { ...JSON.parse(unix), input: task.contract.input, title: task.title.replace(/[\r\n]/g, "") };
}

export function AmendDialog({ task }: { task: Task }): ReactNode {
  const amend = async (values: Values): Promise<string> => {
    const { budget, ...fields } = readTask(values, task);
    const changes = { ...changesFrom(asShown(task), fields), ...(budget && { budget }) };
    if (Object.keys(changes).length === 0) throw new Error("Nothing is changed yet.");
    // Someone may have amended it while the form was open. That matters only if they changed the same fields.
    const { task: latest } = await board.getTask({ id: task.id });
    const clashes = Object.keys(changesFrom(asShown(task), asShown(latest))).filter((field) => field in changes);
    if (clashes.length > 0) throw new Error(`Someone changed ${clashes.join(", ")} meanwhile. Open the form again.`);
    await board.amend({
      ...changes,
      id: task.id,
      ifMatch: latest.etag,
      reason: values.required("reason"),
    });
    return `Amended #${task.id}.`;
  };
  return (
    <FormDialog title={`Amend #${task.id}`} submit="Amend" wide onSubmit={amend}>
      <Field
        label="Reason"
        name="reason"
        required
        hint="Kept with the new version. Whoever holds the task must re-read."
      />
      <TaskFields task={task} />
    </FormDialog>
  );
}
