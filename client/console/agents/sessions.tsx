import type { ReactNode } from "react";
import type { ConsoleSession } from "../../../worker/protocol/operations/sessions.ts";
import { board } from "../board/client.ts";
import { useRead } from "../board/reads.ts";
import { Actions } from "../ui/actions.tsx";
import { Badge } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table, useCurrentRow } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { perform } from "../ui/toasts.tsx";

function SessionTable({ sessions }: { sessions: ConsoleSession[] }): ReactNode {
  const [marked] = useCurrentRow(sessions, ({ id }) => id);
  const end = ({ id, agent }: ConsoleSession): Promise<void> =>
    perform(() => board.endSession({ id }), `Ended a session of ${agent}.`);
  const columns: Column<ConsoleSession>[] = [
    { name: "Agent", cell: ({ agent }) => <strong>{agent}</strong> },
    { name: "Browser", className: "grow minor muted", cell: ({ browser }) => <bdi title={browser}>{browser}</bdi> },
    { name: "Signed in", className: "number", cell: ({ createdAt }) => <Ago time={createdAt} /> },
    { name: "Ends", className: "number minor", cell: ({ expiresAt }) => <Ago time={expiresAt} /> },
    {
      name: "Actions",
      cell: (session) =>
        session.current ? (
          <Badge tone="accent">this browser</Badge>
        ) : (
          <Actions actions={[{ label: "End", key: session === marked ? "e" : undefined, run: () => end(session) }]} />
        ),
    },
  ];
  return <Table label="Console sessions" rows={sessions} keyOf={({ id }) => id} columns={columns} current={marked} />;
}

export function Sessions(): ReactNode {
  // Signing in appends no event.
  const query = useRead("listSessions", {}, { refetchInterval: 15_000 });
  return <Loaded query={query}>{({ sessions }) => <SessionTable sessions={sessions} />}</Loaded>;
}
