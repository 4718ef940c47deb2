import type { ReactNode } from "react";
import type { AttentionItem } from "../../sdk/index.ts";
import { words } from "../ui/format.ts";
import { useScrollTo } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { type Group, statusOf } from "./items.ts";

export interface Selection {
  has: (item: AttentionItem) => boolean;
  /** Selects them all, or clears them all if all were selected. */
  toggle: (items: AttentionItem[]) => void;
}

interface GroupProps {
  group: Group;
  current: AttentionItem | undefined;
  show: (item: AttentionItem) => void;
  /** Absent for a viewer who decides nothing. */
  selection?: Selection;
}

function Tick({
  items,
  label,
  selection,
}: {
  items: AttentionItem[];
  label: string;
  selection?: Selection;
}): ReactNode {
  if (!selection) return null;
  if (!items.every(statusOf)) return <span className="tick" />;
  return (
    <label className="tick">
      <input
        type="checkbox"
        aria-label={`Select ${label}`}
        checked={items.every(selection.has)}
        onChange={() => selection.toggle(items)}
      />
    </label>
  );
}

export function GroupList({ group, current, show, selection }: GroupProps): ReactNode {
  const marked = useScrollTo<HTMLLIElement>(current?.key);
  return (
    <section className="group" aria-label={group.title}>
      <div className="group-head">
        <Tick items={group.items} label={`all: ${group.title}`} selection={selection} />
        <h2>{group.title}</h2>
        <span className="count">{group.items.length}</span>
      </div>
      <ul>
        {group.items.map((item) => (
          <li key={item.key} ref={item === current ? marked : undefined} aria-current={item === current || undefined}>
            <Tick items={[item]} label={item.title} selection={selection} />
            <button type="button" className="item" onClick={() => show(item)}>
              <bdi>{item.title}</bdi>
              <Ago time={item.since} />
              <small>
                {item.taskId && `#${item.taskId}${item.taskIds ? ` +${item.taskIds.length - 1}` : ""} · `}
                {item.kind === "escalation" && !group.cause && `${words(item.reason ?? "")} · `}
                {item.detail}
              </small>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
