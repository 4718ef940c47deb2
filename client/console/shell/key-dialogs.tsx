import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { useViewer } from "../board/viewer.ts";
import { closeDialog, Dialog } from "../ui/dialog.tsx";
import { useKeys } from "../ui/keys.ts";
import { usePlaces } from "./places.tsx";

export function GoToDialog(): ReactNode {
  const navigate = useNavigate();
  const places = usePlaces();
  const go = (path: string): void => {
    closeDialog();
    void navigate(path);
  };
  useKeys(Object.fromEntries(places.map(({ key, path }) => [key, () => go(path)])), "dialog");
  return (
    <Dialog title="Go to">
      <div className="key-list">
        {places.map(({ key, path, name }) => (
          <Link key={key} to={path} onClick={closeDialog}>
            {name}
            <kbd>{key}</kbd>
          </Link>
        ))}
      </div>
    </Dialog>
  );
}

export function KeysDialog(): ReactNode {
  const { can } = useViewer();
  const keys = {
    "Go to a page": "g",
    "Switch project": "p",
    "Next row": "j",
    "Previous row": "k",
    "Open the task": "o",
    Search: "/",
    ...(can("propose") && { "Propose a task": "n", "Send a form": "Ctrl Enter" }),
    ...(can("approve") && { "Select for a decision in bulk": "x", "Select the whole group": "Shift X" }),
    ...(can("sendBack") && { "Go to the lines of a diff, to comment": "l" }),
    ...(can("resolve") && { "Write a comment": "w" }),
    "Close, or clear the selection": "Esc",
  };
  return (
    <Dialog title="Keys">
      <div className="key-list">
        {Object.entries(keys).map(([meaning, key]) => (
          <div key={key}>
            {meaning}
            <kbd>{key}</kbd>
          </div>
        ))}
        <p className="muted">Every other key is shown on its button.</p>
      </div>
    </Dialog>
  );
}
