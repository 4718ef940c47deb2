import type { ReactNode } from "react";
import type { Output } from "../../sdk/index.ts";
import { useRead } from "../board/reads.ts";
import { Bar } from "../tasks/budget.tsx";
import { dateTime } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { SettingsCard } from "./card.tsx";
import type { Owner } from "./owners.ts";

function size(bytes: number): string {
  const [unit, value] = bytes < 1e9 ? ["megabyte", bytes / 1e6] : ["gigabyte", bytes / 1e9];
  return value.toLocaleString("en", { style: "unit", unit, maximumFractionDigits: 1 });
}

function Size({ bytes, limitBytes, warn, prunedBefore }: Output<"getStorage">): ReactNode {
  return (
    <section className="card stack" aria-label="Size">
      <h2>Size</h2>
      <Bar label="The board's database" used={bytes} cap={limitBytes} show={size} />
      {warn && <p className="callout warn">The board is filling up. At its limit it can record nothing more.</p>}
      <p className="muted">
        To make room, <code>muster prune --before DATE</code> writes closed tasks' history to an export, and then
        removes it.
      </p>
      <p className="muted">
        {prunedBefore ? `History before ${dateTime(prunedBefore)} has been pruned.` : "Nothing has been pruned."}
      </p>
    </section>
  );
}

export function Storage({ owner }: { owner: Owner }): ReactNode {
  return (
    <div className="cards settings">
      <Loaded query={useRead("getStorage", {})}>{(storage) => <Size {...storage} />}</Loaded>
      <SettingsCard owner={owner} names={["attachmentDays"]} title="Transcripts and diffs" />
    </div>
  );
}
