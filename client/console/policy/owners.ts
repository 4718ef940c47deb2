import type * as z from "zod";
import { policy as policySchema } from "../../../worker/protocol/policy.ts";
import { projectSettings } from "../../../worker/protocol/projects.ts";
import type { Policy, Project } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import type { Setting } from "./settings.ts";

export type Settings = Partial<Record<Setting, unknown>>;

/** The board or a project, as something that has settings. */
export interface Owner {
  title: string;
  /** Null for the board. */
  project: string | null;
  settings: Settings;
  schemas: Partial<Record<Setting, z.ZodType>>;
  readAgain: () => Promise<Settings>;
  save: (changes: object) => Promise<unknown>;
}

export function boardOwner(policy: Policy): Owner {
  return {
    title: "The whole board",
    project: null,
    settings: policy,
    schemas: policySchema.shape,
    readAgain: async () => (await board.getPolicy()).policy,
    save: (changes) => board.updatePolicy(changes),
  };
}

function projectOwner({ name, ...settings }: Project): Owner {
  return {
    title: name,
    project: name,
    settings,
    schemas: projectSettings.shape,
    readAgain: async () => (await board.getProject({ name })).project,
    save: (changes) => board.putProject({ ...changes, name }),
  };
}

/** The board, and the projects that the switcher lets through. */
export function useOwners(): { data: Owner[] | undefined; error: Error | null; refetch: () => unknown } {
  const chosen = useProject();
  const [policy, projects] = [useRead("getPolicy", {}), useRead("listProjects", { limit: 200 })];
  const shown = projects.data?.projects.filter(({ name }) => !chosen || name === chosen);
  return {
    data: policy.data && shown && [boardOwner(policy.data.policy), ...shown.map(projectOwner)],
    error: policy.error ?? projects.error,
    refetch: () => Promise.all([policy.refetch(), projects.refetch()]),
  };
}
