import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { Json } from "../../worker/protocol/common.ts";
import type { CheckInput } from "../../worker/protocol/contract.ts";
import type { PlanEntry, TaskInput } from "../../worker/protocol/tasks.ts";
import type { Job } from "./job.ts";
import { toJson } from "./json.ts";

type Schema = StandardSchemaV1;
type Given<Of extends Schema> = StandardSchemaV1.InferInput<Of>;
type Parsed<Of extends Schema> = StandardSchemaV1.InferOutput<Of>;
type TaskFields = Partial<Omit<TaskInput, "input">>;

/** The schemas of a kind of task, and the fields that each of its tasks starts with. */
export interface TaskDefinition<In extends Schema, State extends Schema, Out extends Schema>
  extends Omit<TaskFields, "title"> {
  /** Its tasks carry the label `task:NAME`. */
  name: string;
  input?: In;
  state?: State;
  output?: Out;
  title?: string | ((input: Given<In>) => string);
}

/** A kind of task with its handler, as `work` takes it. */
export interface KindHandler {
  readonly kind: AnyKind;
  readonly handler: (job: Job) => unknown;
}

export interface TaskKind<In extends Schema, State extends Schema, Out extends Schema> {
  readonly name: string;
  readonly label: string;
  readonly schemas: { input?: In; state?: State; output?: Out };
  /** A task of this kind, for `propose`, `plan` or `job.spawn`. It throws if the input does not fit. */
  task(input: Given<In>, fields?: TaskFields): TaskInput;
  task(input: Given<In>, fields: Partial<Omit<PlanEntry, "input">>): PlanEntry;
  /** The handler returns the output, or nothing once it has ended the job itself, as with `job.spawn`. */
  handle(
    // biome-ignore lint/suspicious/noConfusingVoidType: a handler need not return anything
    handler: (job: Job<Parsed<In>, Partial<Given<State>>>) => Promise<Given<Out> | void> | Given<Out> | void,
  ): KindHandler;
}

export type AnyKind = Pick<TaskKind<Schema, Schema, Schema>, "name" | "label" | "schemas">;

const LABEL_PREFIX = "task:";
const TITLE_CHARS = 200;

export function isKindLabel(label: string): boolean {
  return label.startsWith(LABEL_PREFIX);
}

function keysOf({ path = [] }: StandardSchemaV1.Issue): string[] {
  return path.map((part) => String(typeof part === "object" ? part.key : part));
}

function misfit(kind: string, field: string, issues: readonly StandardSchemaV1.Issue[]): TypeError {
  const lines = issues.slice(0, 10).map((issue) => `${[field, ...keysOf(issue)].join(".")}: ${issue.message}`);
  return new TypeError(`The ${field} does not fit the task "${kind}". ${lines.join("; ")}`);
}

/** The input or output as its schema gives it. */
export async function parseField(kind: AnyKind, field: "input" | "output", value: unknown): Promise<unknown> {
  const result = (await kind.schemas[field]?.["~standard"].validate(value)) ?? { value };
  if (result.issues) throw misfit(kind.name, field, result.issues);
  return result.value;
}

/** A state is built up step by step, so a key that it lacks is no fault. */
export async function checkState(kind: AnyKind, state: Record<string, Json>): Promise<void> {
  const { issues = [] } = (await kind.schemas.state?.["~standard"].validate(state)) ?? {};
  const faults = issues.filter((issue) => {
    const [key] = keysOf(issue);
    return key === undefined ? Object.keys(state).length > 0 : Object.hasOwn(state, key);
  });
  if (faults.length > 0) throw misfit(kind.name, "state", faults);
}

/** The board's patterns have no lookaround or backreference. The handler's side still checks those. */
function forBoard(key: string, value: unknown): unknown {
  return key === "pattern" && typeof value === "string" && /\(\?<?[=!]|\\[1-9k]/.test(value) ? undefined : value;
}

/** The board's own check of the output, where the schema's library can write JSON Schema for it. */
function outputChecks(schema: Schema | undefined): CheckInput[] {
  const { jsonSchema } = (schema?.["~standard"] ?? {}) as Partial<StandardJSONSchemaV1.Props>;
  if (!jsonSchema) return [];
  try {
    return [
      { kind: "output", schema: JSON.parse(JSON.stringify(jsonSchema.input({ target: "draft-2020-12" }), forBoard)) },
    ];
  } catch {
    // JSON Schema cannot say all that a library can.
    return [];
  }
}

/**
 * Ties a kind of task to schemas for its input, state and output. Any Standard Schema will do, such as zod's.
 *
 * @example
 * const greet = defineTask({ name: "greet", input: z.object({ who: z.string() }), output: z.string() });
 * await operator.propose(greet.task({ who: "Ada" }));
 * await worker.work([greet.handle((job) => `Hello, ${job.input.who}.`)]);
 */
export function defineTask<
  In extends Schema = StandardSchemaV1<Json>,
  State extends Schema = StandardSchemaV1<Record<string, Json>>,
  Out extends Schema = StandardSchemaV1<Json>,
>(definition: TaskDefinition<In, State, Out>): TaskKind<In, State, Out> {
  const { name, input, state, output, title, ...defaults } = definition;
  if (typeof name !== "string" || name.trim() === "") throw new TypeError("defineTask needs a name.");
  const label = LABEL_PREFIX + name;
  const titleOf = (given: Given<In>): string =>
    typeof title === "function"
      ? title(given)
      : (title ??
        `${name} ${given === undefined || given === null ? "" : JSON.stringify(given)}`
          .slice(0, TITLE_CHARS)
          .trim()
          .toWellFormed());

  const kind: TaskKind<In, State, Out> = {
    name,
    label,
    schemas: { input, state, output },
    task(given: Given<In>, fields?: object): TaskInput {
      const stored = toJson(given, "input");
      const result = input?.["~standard"].validate(stored);
      // An asynchronous schema has its say when the task is handled.
      if (result instanceof Promise) result.catch(() => undefined);
      else if (result?.issues) throw misfit(name, "input", result.issues);
      const { checks, labels = [], ...rest } = { ...defaults, ...fields } as TaskFields;
      // A task that names no checks gets the board's defaults, which an output check alone would displace.
      const all = checks ? [...checks, ...outputChecks(output)] : [];
      return {
        ...rest,
        title: rest.title ?? titleOf(given),
        input: stored,
        labels: [label, ...labels],
        checks: all.length > 0 ? all : undefined,
      };
    },
    handle: (handler) => ({ kind, handler: handler as KindHandler["handler"] }),
  };
  return kind;
}
