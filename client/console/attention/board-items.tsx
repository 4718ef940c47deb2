import type { ReactNode } from "react";
import { Link } from "react-router";
import type { AttentionItem } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { useViewer, type Viewer } from "../board/viewer.ts";
import { HeldMail, heldMailActions, Thread } from "../mail/thread.tsx";
import { Actions, type MaybeAction } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Section } from "../ui/layout.tsx";
import { perform } from "../ui/toasts.tsx";

function confirmGoAhead(): void {
  const goAhead = (): Promise<string> => board.goAhead().then(() => "Once-only effects are allowed again.");
  openDialog(
    <FormDialog title="Allow once-only effects again" submit="Go ahead" danger onSubmit={goAhead}>
      <p>An effect that happened after the backup was made can then be made a second time.</p>
    </FormDialog>,
  );
}

function AfterRestore(): ReactNode {
  return (
    <Section title="Before the go-ahead">
      <ol className="bullets stack">
        <li>
          Compare each provider's records with the{" "}
          <Link className="link" to="/effects">
            effects that the board remembers
          </Link>
          .
        </li>
        <li>
          Cancel or amend the{" "}
          <Link className="link" to="/tasks?status=queued">
            queued tasks
          </Link>{" "}
          that would repeat one that it has forgotten.
        </li>
        <li>
          Check the{" "}
          <Link className="link" to="/agents">
            agents
          </Link>
          . A token that was revoked or rotated after the backup works again.
        </li>
      </ol>
    </Section>
  );
}

function actionsOn({ kind, reason, alarmId, chainIds }: AttentionItem, { can }: Viewer): MaybeAction[] {
  if (kind === "restore")
    return [can("goAhead") && { label: "Give the go-ahead", key: "a", tone: "primary", run: confirmGoAhead }];
  if (alarmId === undefined || !can("dismissAlarm")) return [];
  if (reason === "held_chain" && chainIds?.[0]) return heldMailActions(chainIds[0]);
  return [{ label: "Dismiss", key: "d", run: () => perform(() => board.dismissAlarm({ id: alarmId }), "Dismissed.") }];
}

/** Where each kind of item is dealt with. */
const PLACES: Record<string, [path: string, label: string]> = {
  budget: ["/spend", "See the spend, or raise the budget"],
  storage: ["/policy?show=storage", "See the storage"],
  schedule: ["/schedules", "See the schedules"],
  runner: ["/agents", "See when each agent was last seen"],
};

/** An item that concerns no one task. */
export function BoardItem({ item }: { item: AttentionItem }): ReactNode {
  const [first, ...others] = item.chainIds ?? [];
  const [path, label] = PLACES[item.kind] ?? [];
  const links = others.map((id) => (
    <Link key={id} className="link" to={`/chains/${id}`}>
      Chain {id}
    </Link>
  ));
  return (
    <>
      <h2 className="task-title prose">{item.title}</h2>
      <Actions actions={actionsOn(item, useViewer())} />
      <p className="callout warn prose">{item.detail}</p>
      {path && (
        <Link className="link" to={path}>
          {label}
        </Link>
      )}
      {item.kind === "restore" && <AfterRestore />}
      {first && item.reason === "held_chain" && <HeldMail chainId={first} />}
      {first && (
        <Section title={`Chain ${first}`} aside={<span className="inline">{links}</span>}>
          <Thread chainId={first} />
        </Section>
      )}
    </>
  );
}
