import { Check, Moon } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { Link } from "react-router";
import { type Night, REVIEW_LIMITS } from "../../../worker/protocol/review.ts";
import { DemandWarning } from "../allocations/demand.tsx";
import { withoutDoubles } from "../attention/items.ts";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { cost, plural } from "../ui/format.ts";
import { Code, Page, Tabs, useChoice, useParam } from "../ui/layout.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { useCurrentRow, useScrollTo } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { ReviewDetail } from "./detail.tsx";
import { type Entry, entriesOf, keep, useIsKept } from "./entries.ts";

const DAY_MS = 86_400_000;
const PERIODS = { night: "The night", "3d": "3 days", "14d": "14 days" };

function EntryList({
  entries,
  current,
  show,
}: {
  entries: Entry[];
  current?: Entry;
  show: (entry: Entry) => void;
}): ReactNode {
  const marked = useScrollTo<HTMLLIElement>(current?.id);
  const isKept = useIsKept();
  return [...Map.groupBy(entries, ({ group }) => group)].map(([group, members]) => (
    <section key={group} className="group" aria-label={group}>
      <div className="group-head">
        <h2>{group}</h2>
        <span className="count">{members.length}</span>
      </div>
      <ul>
        {members.map((entry) => (
          <li key={entry.id} ref={entry === current ? marked : undefined} aria-current={entry === current || undefined}>
            <button type="button" className="item" onClick={() => show(entry)}>
              <bdi>{entry.title}</bdi>
              {isKept(entry) ? <Check role="img" aria-label="Kept" className="kept" /> : <Ago time={entry.at} />}
              <small>
                #{entry.id} · {entry.note}
              </small>
            </button>
          </li>
        ))}
      </ul>
    </section>
  ));
}

function Walk({ listed }: { listed: Entry[] }): ReactNode {
  // A run that is being watched stays on the screen when it ends, though it is in no list until it lands.
  const [watched, setWatched] = useState<Entry>();
  const ended = watched && !listed.some(({ id }) => id === watched.id) ? [watched] : [];
  const entries = [...Map.groupBy([...listed, ...ended], ({ group }) => group).values()].flat();
  const [asked, setAsked] = useParam("task");
  const [current, moveTo] = useCurrentRow(
    entries,
    // Held work gives way to the next once it is decided, and is not followed to its next group.
    ({ id, group }) => `${id} ${group === "Held for you"}`,
    entries.findIndex(({ id }) => String(id) === asked),
  );
  const running = current?.group === "Running now" ? current : undefined;
  if (running?.id !== watched?.id) setWatched(running);
  useEffect(() => {
    if (current && String(current.id) !== asked) setAsked(String(current.id));
  });
  const detail = useRef<HTMLElement>(null);
  const show = (entry: Entry): void => {
    moveTo(entry);
    // At a phone's width the detail lies below the list.
    requestAnimationFrame(() => detail.current?.scrollIntoView({ block: "nearest" }));
  };
  const keepAndGoOn = (entry: Entry): void => {
    keep(entry);
    moveTo(entries[entries.indexOf(entry) + 1] ?? entry);
  };
  return (
    <div className="triage review">
      <div className="triage-list">
        <EntryList {...{ entries, current, show }} />
      </div>
      <section key={current?.id} ref={detail} className="triage-detail" aria-label="The work">
        <div className="stack roomy">
          {current && <ReviewDetail entry={current} keep={() => keepAndGoOn(current)} />}
        </div>
      </section>
    </div>
  );
}

function Summary({ since, landed, waiting, spent }: Night): ReactNode {
  const branches = [...new Set(landed.flatMap(({ result }) => result?.landed?.branch ?? []))];
  return (
    <p className="toolbar night">
      <strong>{landed.length} landed</strong>
      <Link className="link" to="/">
        {plural(withoutDoubles(waiting).length, "item")} waiting
      </Link>
      <span>{cost(spent)}</span>
      <span className="muted grow">
        begun <Ago time={since} />
      </span>
      {branches.length > 0 && (
        <span className="muted prose">
          The work is on <Code>{branches.join(", ")}</Code>
        </span>
      )}
    </p>
  );
}

export function ReviewPage(): ReactNode {
  const project = useProject();
  const days = Number.parseInt(useChoice("since", Object.keys(PERIODS)) ?? "", 10);
  const since = useMemo(() => (days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined), [days]);
  const running = useRead("listAllocations", { live: true, project }).data?.allocations ?? [];
  const view = (night: Night): ReactNode => {
    const entries = entriesOf(night, running);
    if (entries.length === 0)
      return (
        <Empty icon={Moon} title="Nothing to review">
          Work that lands or is held appears here. Start a night with <code>muster up</code>.
        </Empty>
      );
    return (
      <>
        <Summary {...night} />
        {!night.complete && <Notice tone="info">Each list is cut at {REVIEW_LIMITS.listed} tasks.</Notice>}
        <Walk listed={entries} />
      </>
    );
  };
  return (
    <Page title="Review" tools={<Tabs param="since" tabs={Object.entries(PERIODS)} />}>
      <DemandWarning />
      <Loaded query={useRead("getNight", { project, since })}>{view}</Loaded>
    </Page>
  );
}
