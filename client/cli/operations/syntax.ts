import type * as z from "zod";
import { type Operation, pathFields } from "../../../worker/protocol/operation.ts";
import { PAST_FORMS } from "../../common/times.ts";
import { UserError } from "../../common/user-error.ts";
import { readDocument } from "../input/document.ts";
import { clearFlag, type Flag, flagsFor, type Wording } from "../input/flags.ts";
import { pastValue, withTypedValues } from "../input/times.ts";
import { type Fields, isFields } from "../input/values.ts";
import type { Spec } from "./spec.ts";

/** What a command takes, and how that becomes its operation's input. */
export interface Syntax {
  positionals: (Flag & { required: boolean })[];
  flags: Flag[];
  /** Each field that the operation needs, and how to give it. */
  required: Map<string, { term: string; about?: string }>;
}

const ALLOCATION: Wording = { name: "allocation", about: "The allocation's id; MUSTER_ALLOCATION by default." };
const PAST: Wording = { reader: { value: "when", form: `Write ${PAST_FORMS}.`, parse: pastValue } };

/** Fields that read the same in every command. The hidden ones are for runners, and would only tempt their agents. */
const USUAL_WORDING: Record<string, Wording> = {
  taskId: { name: "task" },
  waitSeconds: { name: "wait" },
  since: PAST,
  until: PAST,
  asSupervisor: { hidden: true },
  supervised: { hidden: true },
  baseline: { hidden: true },
  attach: { hidden: true },
};

export function isOnAllocation(operation: Operation): boolean {
  return operation.path.startsWith("/v1/allocations/{id}");
}

export function fileFlag(schema: z.ZodType, listField?: string): Flag {
  const apply = async (input: Fields, path: string): Promise<void> => {
    const document = await readDocument(path);
    const fields = listField && Array.isArray(document) ? { [listField]: document } : document;
    if (!isFields(fields)) throw new UserError("it must hold an object of the request's fields.");
    // Assigning would take a key named __proto__ for a prototype. This keeps it for the board to refuse.
    Object.defineProperties(input, Object.getOwnPropertyDescriptors(withTypedValues(schema, fields)));
  };
  const description = "Fields in JSON or YAML; - is standard input. Flags add to them.";
  return { name: "file", value: "file", description, apply };
}

function flagsByField(operation: Operation, spec: Spec): Map<string, Flag[]> {
  const entries = Object.entries<z.ZodType>(operation.input.shape).map(([field, schema]): [string, Flag[]] => {
    const usual = field === "id" && isOnAllocation(operation) ? ALLOCATION : USUAL_WORDING[field];
    const own = spec.fields?.[field];
    return [field, own === false ? [] : flagsFor(field, schema, { ...usual, ...own })];
  });
  return new Map(entries);
}

export function syntaxOf(operation: Operation, spec: Spec): Syntax {
  const byField = flagsByField(operation, spec);
  const placed = spec.positionals ?? pathFields(operation);
  const needed = [...byField.keys()].filter((field) => operation.input.shape[field]._zod.optin !== "optional");
  const flagOf = (field: string): Flag | undefined => byField.get(field)?.[0];
  const howToGive = (field: string): string => {
    const { name, hidden } = flagOf(field) ?? {};
    return name === undefined || hidden ? field : placed.includes(field) ? `<${name}>` : `--${name}`;
  };
  // What goes by position also goes by name, for those who guess so.
  const flags = [...byField].flatMap(([field, all]) =>
    all.map((flag) => (placed.includes(field) ? { ...flag, hidden: true } : flag)),
  );
  const more = [
    ...(spec.flags ?? []),
    ...(spec.clears ? [clearFlag(operation.input.shape)] : []),
    ...(operation.method === "GET" ? [] : [fileFlag(operation.input, spec.listField)]),
  ];
  return {
    positionals: placed.map((field) => ({
      ...(flagOf(field) as Flag),
      required: needed.includes(field) && !(field === "id" && isOnAllocation(operation)),
    })),
    flags: spec.fixed && !spec.fields ? [] : [...flags, ...more],
    required: new Map(needed.map((field) => [field, { term: howToGive(field), about: flagOf(field)?.description }])),
  };
}
