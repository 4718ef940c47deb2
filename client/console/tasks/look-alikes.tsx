import { diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";
import type { Similar } from "../../../worker/protocol/tasks.ts";
import type { Output, Task } from "../../sdk/index.ts";
import { cache } from "../board/cache.ts";
import { board } from "../board/client.ts";
import { useRead } from "../board/reads.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Badge, numbered, Section } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Values } from "../ui/values.ts";
import { Checks } from "./checks.tsx";
import { StatusMark, TaskLink } from "./marks.tsx";

const COMPARED_CHARS = 1_200;
/** A look-alike with a lower score is listed, but neither compared nor offered as the survivor. */
const CLOSE_SCORE = 0.3;

/** A search is too costly to repeat after each event. */
function useSimilar(id: number): ReturnType<typeof useRead<"listSimilar">> {
  return useRead("listSimilar", { id }, { meta: { live: false } });
}

function Score({ score, strong }: Similar): ReactNode {
  return <Badge tone={strong ? "warn" : ""}>{`${Math.round(score * 100)}% alike${strong ? ", strong" : ""}`}</Badge>;
}

/** Text, with the words marked that the other text lacks. */
function Against({ text, other }: { text: string; other: string }): ReactNode {
  const parts = diffWordsWithSpace(other.slice(0, COMPARED_CHARS), text.slice(0, COMPARED_CHARS), { ignoreCase: true });
  const own = numbered(parts.filter(({ removed }) => !removed));
  return (
    <>
      {own.map(([key, { added, value }]) => (added ? <mark key={key}>{value}</mark> : value))}
      {text.length > COMPARED_CHARS && "…"}
    </>
  );
}

function Side({ task, other, badge }: { task: Task; other: Task; badge: ReactNode }): ReactNode {
  const { outcome, constraints, checks } = task.contract;
  return (
    <div className="card stack">
      <div className="line-up">
        <span className="inline grow">
          <TaskLink id={task.id} />
          <StatusMark status={task.status} />
        </span>
        {badge}
      </div>
      <strong className="prose">
        <Against text={task.title} other={other.title} />
      </strong>
      {outcome !== task.title && (
        <p className="prose">
          <Against text={outcome} other={other.contract.outcome} />
        </p>
      )}
      {numbered(constraints).map(([key, text]) => (
        <p key={key} className="prose muted">
          {other.contract.constraints.includes(text) ? text : <mark>{text}</mark>}
        </p>
      ))}
      <Checks checks={checks} />
    </div>
  );
}

function SideBySide({ task, similar }: { task: Task; similar: Similar }): ReactNode {
  return (
    <Loaded query={useRead("getTask", { id: similar.id })}>
      {({ task: other }) => (
        <div className="side-by-side">
          <Side task={task} other={other} badge={<Badge tone="accent">this one</Badge>} />
          <Side task={other} other={task} badge={<Score {...similar} />} />
        </div>
      )}
    </Loaded>
  );
}

/** A task beside its nearest look-alike, and the others below. */
export function LookAlikes({ task }: { task: Task }): ReactNode {
  const list = ({ similar }: Output<"listSimilar">): ReactNode => {
    const nearest = similar.find(({ score }) => score >= CLOSE_SCORE);
    const others = similar.filter((other) => other !== nearest);
    if (similar.length === 0) return null;
    return (
      <Section title="Look-alikes">
        {nearest && <SideBySide task={task} similar={nearest} />}
        {others.map((other) => (
          <div key={other.id} className="line-up">
            <TaskLink {...other} />
            <span className="grow" />
            <Score {...other} />
          </div>
        ))}
      </Section>
    );
  };
  return <Loaded query={useSimilar(task.id)}>{list}</Loaded>;
}

function MergeForm({ task, similar }: { task: Task; similar: Similar[] }): ReactNode {
  const merge = async (values: Values): Promise<string> => {
    const into = values.number("other") ?? values.number("into");
    if (into === undefined) throw new Error("Choose the task that survives.");
    const { waived } = await board.merge({ id: task.id, ifMatch: task.etag, into });
    return `Merged #${task.id} into #${into}.${waived.length > 0 ? ` It does not keep: ${waived.join(", ")}.` : ""}`;
  };
  return (
    <FormDialog title={`Merge #${task.id} into`} submit="Merge" onSubmit={merge}>
      {similar.map((candidate, index) => (
        <label key={candidate.id} className="check-field">
          <input
            type="radio"
            name="into"
            value={candidate.id}
            defaultChecked={index === 0 && candidate.score >= CLOSE_SCORE}
          />
          <span className="grow">
            <span className="id">#{candidate.id}</span> <bdi>{candidate.title}</bdi>
          </span>
          <Score {...candidate} />
        </label>
      ))}
      <Field
        label={similar.length > 0 ? "Or another task" : "Task"}
        name="other"
        type="number"
        min={1}
        required={similar.length === 0}
        hint="That task survives. Unmerge undoes this."
      />
    </FormDialog>
  );
}

/** The look-alikes are read first, so that the choice does not change under a waiting Enter. */
export async function mergeDialog(task: Task): Promise<ReactNode> {
  const input = { id: task.id };
  const queryFn = (): Promise<Output<"listSimilar">> => board.listSimilar(input);
  const found = await cache.ensureQueryData({ queryKey: ["listSimilar", input], queryFn }).catch(() => undefined);
  return <MergeForm task={task} similar={found?.similar ?? []} />;
}
