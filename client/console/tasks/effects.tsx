import type { ReactNode } from "react";
import type { Effect, Task } from "../../sdk/index.ts";
import { board } from "../board/client.ts";
import { usePages } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { Actions } from "../ui/actions.tsx";
import { FormDialog, openDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Badge, Code, Section } from "../ui/layout.tsx";
import { More } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import type { Values } from "../ui/values.ts";
import { TaskLink } from "./marks.tsx";

function isUnsettled({ onceKey, happened }: Effect): boolean {
  return onceKey !== null && happened === null;
}

function confirmSettle({ id, target, onceKey, etag }: Effect, happened: boolean): void {
  const settle = async (values: Values): Promise<string> => {
    await board.settleEffect({ id, ifMatch: etag, happened, result: values.text("result") });
    return `Settled the effect on ${target}.`;
  };
  const hint = happened
    ? `No agent will be allowed ${onceKey} again.`
    : `This frees ${onceKey}, so an agent may do it again.`;
  openDialog(
    <FormDialog title={`Settle ${target}`} submit={happened ? "It happened" : "It did not happen"} onSubmit={settle}>
      <Field label="Result" name="result" placeholder="Optional: how you know" hint={hint} />
    </FormDialog>,
  );
}

function EffectBadge({ effect }: { effect: Effect }): ReactNode {
  if (isUnsettled(effect)) return <Badge tone="warn">unsettled</Badge>;
  if (effect.happened === null) return <Badge>allowed</Badge>;
  return effect.happened ? <Badge tone="good">happened</Badge> : <Badge>did not happen</Badge>;
}

interface EffectListProps {
  effects: Effect[];
  /** The effect that the keys settle. */
  keyed?: number;
  withTasks?: boolean;
}

export function EffectList({ effects, keyed, withTasks }: EffectListProps): ReactNode {
  // A worker settles only its own effects, which nobody does from here.
  const settles = useViewer().can("settleEffect", "resolve");
  return (
    <ul className="rows">
      {effects.map((effect) => (
        <li key={effect.id}>
          <div className="line-up">
            <EffectBadge effect={effect} />
            <span className="grow inline">
              <Code>{effect.target}</Code>
              {effect.onceKey && <span className="muted prose">once, as {effect.onceKey}</span>}
              <span className="muted">by {effect.agent}</span>
              {effect.settledBy && <span className="muted">settled by {effect.settledBy}</span>}
              {withTasks && <TaskLink id={effect.taskId} />}
            </span>
            <Ago time={effect.createdAt} />
          </div>
          {effect.result !== null && <p className="prose evidence">{JSON.stringify(effect.result)}</p>}
          {settles && isUnsettled(effect) && (
            <Actions
              actions={[
                {
                  label: "It happened",
                  key: effect.id === keyed ? "h" : undefined,
                  run: () => confirmSettle(effect, true),
                },
                {
                  label: "It did not",
                  key: effect.id === keyed ? "u" : undefined,
                  run: () => confirmSettle(effect, false),
                },
              ]}
            />
          )}
        </li>
      ))}
    </ul>
  );
}

export function TaskEffects(props: { task: Task; unsettled?: true; keyed?: number }): ReactNode {
  const { task, unsettled } = props;
  const pages = usePages(
    "listEffects",
    { taskId: task.id, project: task.project ?? undefined, unsettled },
    (reply) => reply.effects,
  );
  if (!pages.data?.length) return null;
  return (
    <Section title={unsettled ? "Unsettled effects" : "Effects"}>
      <EffectList effects={pages.data} keyed={props.keyed ?? (unsettled && pages.data[0]?.id)} />
      <More pages={pages} />
    </Section>
  );
}
