import { FolderKanban } from "lucide-react";
import type { ReactNode } from "react";
import type { Policy } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { chooseProject, useProject } from "../board/project.ts";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Page, Tabs, useChoice } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import type { Values } from "../ui/values.ts";
import { SettingsCard } from "./card.tsx";
import { HouseRules } from "./house-rules.tsx";
import { Maintenance } from "./maintenance.tsx";
import { type Owner, useOwners } from "./owners.ts";
import { type Setting, topicsOf } from "./settings.ts";
import { Storage } from "./storage.tsx";

function AddProjectDialog(): ReactNode {
  const filtered = useProject() !== undefined;
  const add = async (values: Values): Promise<string> => {
    const { project } = await board.putProject({ name: values.required("name").trim() });
    if (filtered) chooseProject(project.name);
    return `The project ${project.name} is ready.`;
  };
  return (
    <FormDialog title="Add a project" submit="Add" onSubmit={add}>
      <Field label="Name" name="name" required />
    </FormDialog>
  );
}

function BoardPolicy({ owner }: { owner: Owner }): ReactNode {
  return (
    <div className="cards settings">
      {topicsOf(owner.settings as Policy).map(([title, names]) => (
        <SettingsCard key={title} {...{ owner, names, title }} />
      ))}
      <Maintenance />
    </div>
  );
}

function Projects({ owners }: { owners: Owner[] }): ReactNode {
  if (owners.length === 0)
    return (
      <Empty icon={FolderKanban} title="No projects">
        A project has its own tasks, rules and budget. <code>muster up</code> makes one for its repository.
      </Empty>
    );
  return (
    <div className="cards settings">
      {owners.map((owner) => (
        <SettingsCard key={owner.project} owner={owner} names={Object.keys(owner.schemas) as Setting[]} />
      ))}
    </div>
  );
}

export function PolicyPage(): ReactNode {
  const { can, seesWholeBoard } = useViewer();
  const tabs = {
    board: "Board",
    rules: "House rules",
    projects: "Projects",
    ...(can("getStorage") && seesWholeBoard && { storage: "Storage" }),
  };
  const show = useChoice("show", Object.keys(tabs)) ?? "board";
  const add = {
    label: "Add a project",
    key: "a",
    tone: "primary",
    run: () => openDialog(<AddProjectDialog />),
  } as const;
  const view = (owners: Owner[]): ReactNode => {
    if (show === "projects") return <Projects owners={owners.slice(1)} />;
    if (show === "storage") return <Storage owner={owners[0] as Owner} />;
    if (show === "board") return <BoardPolicy owner={owners[0] as Owner} />;
    return (
      <div className="cards">
        {owners.map((owner) => (
          <HouseRules key={owner.project} owner={owner} />
        ))}
      </div>
    );
  };
  return (
    <Page title="Policy" tools={<Actions actions={[show === "projects" && can("putProject") && add]} />}>
      <div className="toolbar">
        <Tabs param="show" tabs={Object.entries(tabs)} />
      </div>
      <Loaded query={useOwners()}>{view}</Loaded>
    </Page>
  );
}
