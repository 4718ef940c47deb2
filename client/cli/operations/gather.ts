import { type Operation, pathFields } from "../../../worker/protocol/operation.ts";
import { spaced } from "../../common/terminal/format.ts";
import { UserError } from "../../common/user-error.ts";
import type { Flag } from "../input/flags.ts";
import { type Fields, parseNumber } from "../input/values.ts";
import { isOnAllocation, type Syntax } from "./syntax.ts";

/** A flag or an argument, as it was typed. */
export interface Given {
  flag: Flag;
  label: string;
  text: string;
}

async function naming<Value>(label: string, read: () => Value): Promise<Awaited<Value>> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${label}: ${error.message}`) : error;
  }
}

/** The board is never asked what this agent holds: a lapsed holder would then write under its successor's fence. */
function allocationFromEnv(): Promise<number> {
  const { MUSTER_ALLOCATION } = process.env;
  if (MUSTER_ALLOCATION) return naming("MUSTER_ALLOCATION", () => parseNumber(MUSTER_ALLOCATION));
  throw new UserError(
    "Name the allocation with --allocation ID, or set MUSTER_ALLOCATION. `muster resume` shows what you hold.",
  );
}

function expectComplete(operation: Operation, syntax: Syntax, input: Fields): void {
  // A file's mistyped field is better named by the board, which knows the nearest one.
  const mistyped = Object.keys(input).some((field) => !Object.hasOwn(operation.input.shape, field));
  const needed = [...syntax.required].filter(([field]) => !mistyped || pathFields(operation).includes(field));
  const missing = needed.flatMap(([field, { term, about }]) =>
    input[field] === undefined ? spaced(`Missing ${term}.`, about) : [],
  );
  if (missing.length > 0) throw new UserError(missing.join(" "));
}

/** Builds an operation's input: first the file, and then the rest in the order given. */
export async function gatherInput(
  operation: Operation,
  syntax: Syntax,
  given: Given[],
  fixed: Fields,
): Promise<Fields> {
  const input: Fields = { ...fixed };
  const seen = new Set<string>();
  const isFile = ({ flag }: Given): number => Number(flag.name === "file");
  for (const { flag, label, text } of given.toSorted((a, b) => isFile(b) - isFile(a))) {
    const name = flag.name.replace(/^no-/, "");
    if (seen.has(name) && !flag.repeats) throw new UserError(`${label}: give ${name} only once.`);
    seen.add(name);
    await naming(label, () => flag.apply(input, text));
  }
  if (isOnAllocation(operation)) input.id ??= await allocationFromEnv();

  expectComplete(operation, syntax, input);
  return input;
}
