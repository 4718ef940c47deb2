import { CircleCheck } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { AttentionItem } from "../../sdk/index.ts";
import { DemandWarning } from "../allocations/demand.tsx";
import { useOthersDecisions } from "../board/live.ts";
import type { Pages } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { useKeys } from "../ui/keys.ts";
import { Page } from "../ui/layout.tsx";
import { Empty, Loaded, More } from "../ui/states.tsx";
import { useCurrentRow } from "../ui/table.tsx";
import { BulkDetail, ItemDetail } from "./detail.tsx";
import { Digest } from "./digest.tsx";
import { groupsOf, statusOf, useAttention } from "./items.ts";
import { GroupList, type Selection } from "./list.tsx";

/** Items are kept as they were when selected, so that a decision in bulk applies to what was seen. */
function useSelection(listed: AttentionItem[]): Selection & { selected: AttentionItem[]; clear: () => void } {
  const [chosen, setChosen] = useState<AttentionItem[]>([]);
  const among = (items: AttentionItem[], { key }: AttentionItem): boolean => items.some((item) => item.key === key);
  const selected = chosen.filter((item) => among(listed, item));
  const has = (item: AttentionItem): boolean => among(selected, item);
  const toggle = (items: AttentionItem[]): void =>
    setChosen([...selected.filter((item) => !among(items, item)), ...(items.every(has) ? [] : items.filter(statusOf))]);
  return { has, toggle, selected, clear: () => setChosen([]) };
}

function Triage({ items, pages }: { items: AttentionItem[]; pages: Pages<AttentionItem> }): ReactNode {
  const decides = useViewer().can("approve");
  const groups = groupsOf(items);
  const [current, moveTo] = useCurrentRow(
    groups.flatMap((group) => group.items),
    ({ key }) => key,
  );
  const selection = useSelection(items);
  const { selected } = selection;
  useOthersDecisions(current?.taskId);
  const detail = useRef<HTMLElement>(null);
  const show = (item: AttentionItem): void => {
    moveTo(item);
    // At a phone's width the detail lies below the list.
    detail.current?.scrollIntoView({ block: "nearest" });
  };
  const toggleGroup = (item: AttentionItem): void =>
    selection.toggle(groups.find((group) => group.items.includes(item))?.items ?? []);
  useKeys(decides && current ? { x: () => selection.toggle([current]), "Shift+X": () => toggleGroup(current) } : {});
  return (
    <div className="triage">
      <div className="triage-list">
        {groups.map((group) => (
          <GroupList key={group.key} {...{ group, current, show }} selection={decides ? selection : undefined} />
        ))}
        <More pages={pages} />
      </div>
      <section ref={detail} className="triage-detail" aria-label="Decision">
        <div key={selected.length > 0 ? "bulk" : current?.key} className="stack roomy">
          {selected.length > 0 ? (
            <BulkDetail items={selected} clear={selection.clear} />
          ) : (
            current && <ItemDetail item={current} />
          )}
        </div>
      </section>
    </div>
  );
}

export function AttentionPage(): ReactNode {
  const pages = useAttention();
  // When the board cannot be read, one error says so.
  const failed = pages.error && !pages.data;
  return (
    <Page title="Attention">
      <DemandWarning />
      {!failed && <Digest />}
      <Loaded query={pages}>
        {(items) =>
          items.length > 0 ? (
            <Triage items={items} pages={pages} />
          ) : (
            <Empty icon={CircleCheck} title="Nothing needs you">
              Proposals, questions and escalations appear here as they happen.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
