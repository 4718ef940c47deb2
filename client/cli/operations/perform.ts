import { type OperationName, operations } from "../../../worker/protocol/table.ts";
import { connect } from "../../common/connect.ts";
import { EXIT } from "../../common/exit-codes.ts";
import { reportFailure } from "../../common/failures.ts";
import { print, printJson, printLines, styled, warn } from "../../common/terminal/print.ts";
import type { CallOptions } from "../../sdk/index.ts";
import type { Fields } from "../input/values.ts";
import { showAnything } from "../views/anything.ts";
import type { Spec } from "./spec.ts";

export interface CommonOptions {
  json?: boolean;
  all?: boolean;
  idempotencyKey?: string;
}

type Method = (input: Fields, options?: CallOptions) => Promise<Fields>;

const LARGEST_PAGE = 200;

/** Every page's lists and text, joined into one reply. */
async function allPages(name: OperationName, method: Method, input: Fields): Promise<Fields> {
  const first = "limit" in operations[name].input.shape ? { limit: LARGEST_PAGE, ...input } : input;
  const whole = await method(first);
  while (whole.nextPage) {
    for (const [field, value] of Object.entries(await method({ ...first, page: whole.nextPage }))) {
      if (Array.isArray(value)) whole[field] = (whole[field] as unknown[]).concat(value);
      else whole[field] = field === "text" ? `${whole.text}${value}` : value;
    }
  }
  return whole;
}

function present(spec: Spec, reply: Fields, input: Fields): void {
  printLines((spec.show ?? showAnything)(reply, input));
  const { unread, nextPage } = reply;
  if (Number(unread) > 0 && !reply.text) print(styled("yellow", `${unread} unread: run \`muster inbox\`.`));
  if (nextPage) warn(styled("dim", `There are more: add --all, or --page ${JSON.stringify(nextPage)}.`));
}

/** Sends one operation, prints the reply or the failure, and returns the exit code. */
export async function perform(name: OperationName, spec: Spec, input: Fields, options: CommonOptions): Promise<number> {
  const board = connect();
  const method = (spec.send?.bind(spec, board) ?? board[name]) as Method;
  const writes = operations[name].method !== "GET";
  const idempotencyKey = writes ? (options.idempotencyKey ?? crypto.randomUUID()) : undefined;
  try {
    const reply = await (options.all || spec.allPages
      ? allPages(name, method, input)
      : method(input, { idempotencyKey }));
    if (options.json) printJson(reply);
    else present(spec, reply, input);
    return spec.declines?.(reply) ? EXIT.declined : EXIT.ok;
  } catch (error) {
    return reportFailure(error, { json: options.json, id: input.id, idempotencyKey });
  }
}
