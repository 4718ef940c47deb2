import { type ReactNode, useState } from "react";
import { type Agent, type Output, ROLES, type Role } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { closeDialog, Dialog, FormDialog, openDialog } from "../ui/dialog.tsx";
import { CheckField, Field, ListField, SelectField } from "../ui/fields.tsx";
import { errorText } from "../ui/format.ts";
import { changesFrom, type Values } from "../ui/values.ts";

const DUTIES: Record<Role, string> = {
  worker: "Claims and works on tasks, and proposes more.",
  verifier: "Judges submitted work.",
  coordinator: "Plans, approves and resolves, but cannot weaken an operator's task.",
  operator: "May do everything but take work.",
  reporter: "Writes facts under its prefixes, and settles effects.",
  observer: "Only reads.",
};

function TokenDialog({ agent, token }: Output<"createAgent">): ReactNode {
  const [said, say] = useState("It is shown only this once.");
  const copy = (text: string): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => say("Copied."),
      (error: unknown) => say(errorText(error)),
    );
  return (
    <Dialog title={`${agent.name}'s token`}>
      <div className="form-body">
        {token ? (
          <Field label="Token" readOnly value={token} hint={said} onFocus={({ target }) => target.select()} />
        ) : (
          <p>The reply that held the token was lost. Rotate it to get another.</p>
        )}
      </div>
      <div className="form-foot">
        {token && (
          <button type="button" onClick={() => copy(token)}>
            Copy
          </button>
        )}
        <button type="button" className="primary" onClick={closeDialog}>
          Done
        </button>
      </div>
    </Dialog>
  );
}

function RoleFields({ agent }: { agent?: Agent }): ReactNode {
  const [role, setRole] = useState(agent?.role ?? "worker");
  const hint = DUTIES[role] + (agent && role !== agent.role ? " A new role ends its allocations." : "");
  return (
    <>
      <SelectField
        label="Role"
        name="role"
        options={ROLES}
        value={role}
        hint={hint}
        onChange={({ target }) => setRole(target.value as Role)}
      />
      {role === "worker" && (
        <CheckField
          label="Admit its proposals without approval"
          name="autoApprove"
          defaultChecked={agent?.autoApprove}
        />
      )}
      {role === "reporter" && (
        <div className="field-row">
          <ListField label="Fact prefixes" name="factPrefixes" items={agent?.factPrefixes} placeholder="ci/" />
          <ListField
            label="Effect targets"
            name="effectTargets"
            items={agent?.effectTargets}
            placeholder="payments:refunds"
          />
        </div>
      )}
      <div className="field-row">
        {role === "worker" && <ListField label="Skills" name="skills" items={agent?.skills} />}
        {role !== "operator" && (
          <ListField
            label="Projects"
            name="projects"
            items={agent?.projects}
            hint="With none, it has the whole board."
          />
        )}
      </div>
    </>
  );
}

function readRole(values: Values): Omit<Agent, "name" | "status" | "createdAt"> {
  const names = (field: string): string[] => values.all(field).map((name) => name.trim());
  return {
    skills: names("skills"),
    projects: names("projects"),
    effectTargets: values.all("effectTargets"),
    role: values.required("role") as Role,
    autoApprove: values.flag("autoApprove"),
    factPrefixes: values.all("factPrefixes"),
  };
}

export function AddAgentDialog(): ReactNode {
  const add = async (values: Values): Promise<void> =>
    openDialog(
      <TokenDialog {...(await board.createAgent({ name: values.required("name").trim(), ...readRole(values) }))} />,
    );
  return (
    <FormDialog title="Add an agent" submit="Add" onSubmit={add}>
      <Field label="Name" name="name" required />
      <RoleFields />
    </FormDialog>
  );
}

export function EditAgentDialog({ agent }: { agent: Agent }): ReactNode {
  const save = (values: Values): Promise<unknown> =>
    board.updateAgent({ name: agent.name, ...changesFrom(agent, readRole(values)) });
  return (
    <FormDialog title={`Edit ${agent.name}`} submit="Save" onSubmit={save}>
      <RoleFields agent={agent} />
    </FormDialog>
  );
}

export function RotateDialog({ name }: { name: string }): ReactNode {
  const rotate = async (): Promise<void> => openDialog(<TokenDialog {...(await board.rotateToken({ name }))} />);
  return (
    <FormDialog title={`Rotate ${name}'s token`} submit="Rotate" onSubmit={rotate}>
      <p>The old token, and every console signed in with it, stops working at once. Its allocations go on.</p>
    </FormDialog>
  );
}

export function RevokeAgentDialog({ name }: { name: string }): ReactNode {
  const revoke = (): Promise<string> => board.revokeAgent({ name }).then(() => `Revoked ${name}.`);
  return (
    <FormDialog title={`Revoke ${name}`} submit="Revoke" danger onSubmit={revoke}>
      <p>This is final. Its token stops working at once, and its allocations end.</p>
    </FormDialog>
  );
}
