import type { ReactNode } from "react";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Properties } from "../ui/layout.tsx";
import { changesFrom, type Values } from "../ui/values.ts";
import { editorOf } from "./editors.tsx";
import type { Owner } from "./owners.ts";
import { LABELS, type Setting } from "./settings.ts";

interface CardProps {
  owner: Owner;
  names: Setting[];
  title?: string;
  /** In place of the plain list of values. */
  children?: ReactNode;
}

/** Some settings of the board or of a project, and a form for them. */
export function SettingsCard({ owner, names, title = owner.title, children }: CardProps): ReactNode {
  const edits = useViewer().can(owner.project === null ? "updatePolicy" : "putProject");
  const editors = names.map((name) => ({ name, ...editorOf(name, owner) }));
  const save = async (values: Values): Promise<string> => {
    const changes = changesFrom(
      owner.settings,
      Object.fromEntries(editors.map(({ name, read }) => [name, read(values)])),
    );
    // A list is replaced whole, which would undo a lesson that was approved while the form was open.
    const clashes = Object.keys(changesFrom(owner.settings, await owner.readAgain())).filter((name) => name in changes);
    if (clashes.length > 0)
      throw new Error(
        `Someone changed this meanwhile: ${clashes.map((name) => LABELS[name as Setting]).join(", ")}. Open the form again.`,
      );
    await owner.save(changes);
    return "Saved.";
  };
  const dialog = (
    <FormDialog title={title} submit="Save" wide onSubmit={save}>
      {editors.map(({ field }) => field)}
    </FormDialog>
  );
  return (
    <section className="card stack" aria-label={title}>
      <div className="line-up">
        <h2 className="grow prose">{title}</h2>
        <Actions actions={[edits && { label: "Edit", run: () => openDialog(dialog) }]} />
      </div>
      {children ?? <Properties of={Object.fromEntries(editors.map(({ name, text }) => [LABELS[name], text]))} />}
    </section>
  );
}
