import type { ReactNode } from "react";
import { board } from "../board/client.ts";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { plural } from "../ui/format.ts";
import { perform } from "../ui/toasts.tsx";

async function sweep(): Promise<string> {
  const { settled, probed } = await board.sweep();
  return `The sweep settled ${plural(settled, "task")} and probed ${probed}.`;
}

export function Maintenance(): ReactNode {
  if (!useViewer().can("sweep")) return null;
  return (
    <section className="card stack" aria-label="Maintenance">
      <h2>Maintenance</h2>
      <p className="muted">The sweep ends lapsed leases and runs http checks. It also runs by itself.</p>
      <p className="muted">
        Files go through the CLI: <code>muster import</code>, <code>muster plan</code>, <code>muster export</code> and{" "}
        <code>muster restore</code>.
      </p>
      <Actions actions={[{ label: "Sweep now", run: () => perform(sweep) }]} />
    </section>
  );
}
