import { createStore } from "../ui/store.ts";
import { useViewer } from "./viewer.ts";

const PROJECT_KEY = "muster.project";

const chosen = createStore(localStorage.getItem(PROJECT_KEY) ?? undefined);

/** Each tab keeps its own choice, and a new tab starts from the last one made. */
export function chooseProject(name: string | undefined): void {
  if (name) localStorage.setItem(PROJECT_KEY, name);
  else localStorage.removeItem(PROJECT_KEY);
  chosen.set(name);
}

/** The project that lists are filtered by, or undefined for the whole board. A confined token always has one. */
export function useProject(): string | undefined {
  const { projects } = useViewer();
  const name = chosen.use();
  return projects.length === 0 || (name && projects.includes(name)) ? name : projects[0];
}
