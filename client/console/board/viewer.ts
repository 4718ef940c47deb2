import { createContext, use } from "react";
import type { Operation } from "../../../worker/protocol/operation.ts";
import { type Agent, type OperationName, operations } from "../../sdk/index.ts";

export const ViewerContext = createContext<Agent | null>(null);

export interface Viewer extends Agent {
  /** Whether the table of operations lets this role make these calls. A control is shown only if it does. */
  can: (...names: OperationName[]) => boolean;
  isOperator: boolean;
  /** False for a token that is confined to some projects. */
  seesWholeBoard: boolean;
}

export function useViewer(): Viewer {
  const agent = use(ViewerContext) as Agent;
  return {
    ...agent,
    can: (...names) => names.every((name) => (operations[name] as Operation).roles.includes(agent.role)),
    seesWholeBoard: agent.projects.length === 0,
    isOperator: agent.role === "operator",
  };
}
