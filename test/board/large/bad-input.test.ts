// These walk the table of operations, so a new operation is covered as soon as it has a row.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../../../client/audit/audit.ts";
import { pathFields } from "../../../worker/protocol/operation.ts";
import { problem } from "../../../worker/protocol/problems.ts";
import { operations } from "../../../worker/protocol/table.ts";
import { awkwardInput, brokenInput } from "../../support/arbitrary.ts";
import { furnishedBoard } from "../../support/furnished-board.ts";

// For a deeper search: VITE_INPUT_RUNS=300 VITE_INPUT_SEED=7 npx vitest run bad-input
const numRuns = Number(import.meta.env.VITE_INPUT_RUNS ?? 15);
const seed = Number(import.meta.env.VITE_INPUT_SEED ?? 1);
const limits = { timeout: numRuns * 60_000 };
const ROWS = Object.entries(operations);

/** Sends a request as it is given, and returns the answer with the rows that it wrote. */
async function exchange(board, operation, { role = operation.roles[0], path, query = "", body, headers }) {
  board.cost();
  const response = await board.fetch((path ?? operation.path.replace(/\{\w+\}/g, "1")) + query, {
    method: operation.method,
    headers: { authorization: `Bearer ${board.agents[role].token}`, accept: "application/json", ...headers },
    body,
  });
  const reply = await response.json();
  await board.settle();
  const wrote = board.cost().written;
  const counted = !response.ok && wrote > 0 && operation.path.startsWith("/v1/allocations/");
  if (counted) await undoCounting(board, reply, wrote);
  return { status: response.status, reply, wrote: counted ? 0 : wrote };
}

/** A holder's refused call leaves its count of refusals, and its spend if it had any. It may leave nothing else. */
async function undoCounting(board, { spentCounted }, wrote) {
  if (!spentCounted) {
    const { meta } = await board.db.prepare("update allocations set refusals = 0 where refusals = 1").run();
    expect([wrote, meta.changes]).toEqual([1, 1]);
    return;
  }
  expect((await board.task(1)).spent).toMatchObject({ steps: 0, mutations: 1 });
  await board.rewind();
}

function asRequest(operation, input) {
  const spell = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  const path = operation.path.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(spell(input[field])));
  const rest = Object.entries(input).filter(([field]) => !pathFields(operation).includes(field));
  if (operation.method !== "GET") return { path, body: JSON.stringify(Object.fromEntries(rest)) };
  return { path, query: `?${new URLSearchParams(rest.map(([field, value]) => [field, spell(value)]))}` };
}

function expectCleanRefusal({ status, reply, wrote }, label) {
  const context = `${label}: ${status} ${JSON.stringify(reply).slice(0, 300)}`;
  expect(status >= 400 && status < 500 && problem.safeParse(reply).success, context).toBe(true);
  expect(wrote, context).toBe(0);
}

/** What was accepted must not trip up whoever comes next. */
async function expectSound(board) {
  const { admin, agents, connect } = board;
  const tolerated = (call) =>
    call.catch((error) => expect(error.problem?.code ?? "internal", error).not.toBe("internal"));
  await tolerated(agents.worker.claim());
  await tolerated(connect(agents.coordinator.token).resume());
  expect((await audit(admin)).findings).toEqual([]);
}

test("input that fits its schema, however awkward, is stored faithfully or refused cleanly", limits, async () => {
  const board = await furnishedBoard();
  const reached = new Set();
  for (const [name, operation] of ROWS) {
    const onAllocation = operation.path.startsWith("/v1/allocations/{id}/");
    const property = async (role, input) => {
      const held = onAllocation && { id: role === "worker" ? 1 : 3 };
      const answer = await exchange(board, operation, { role, ...asRequest(operation, { ...input, ...held }) });
      try {
        if (answer.status !== 200) return expectCleanRefusal(answer, name);
        reached.add(name);
        expect(operation.output.safeParse(answer.reply).error, name).toBeUndefined();
        if (answer.wrote > 0) await expectSound(board);
      } finally {
        if (answer.wrote > 0) await board.rewind();
      }
    };
    const roles = fc.constantFrom(...operation.roles.slice(0, onAllocation ? 2 : undefined));
    const inputs = awkwardInput(operation.input, board.known);
    const runs = Object.keys(operation.input.shape).length > 0 ? numRuns : 1;
    await fc
      .assert(fc.asyncProperty(roles, inputs, property), { numRuns: runs, seed, endOnFailure: true })
      .catch((error) => {
        expect
          .soft(`${error.cause?.message}\n${error.message}`.replace(/(.+?)\1{30,}/g, "$1…").slice(0, 1_500), name)
          .toBe("");
      });
  }
  // Otherwise this would only show that ids can be wrong.
  expect([...reached]).toEqual(expect.arrayContaining(["propose", "plan", "amend", "step", "submit", "sendMessage"]));
});

test("input that breaks its schema is refused, and changes nothing", limits, async () => {
  const board = await furnishedBoard();
  for (const [name, operation] of ROWS) {
    const property = async (input) => {
      const answer = await exchange(board, operation, asRequest(operation, input));
      // A path or a query has only text, so a wrong type there can spell a right value.
      const spelled =
        operation.method === "GET" || pathFields(operation).some((field) => typeof input[field] !== "string");
      if (answer.status !== 200 || !spelled) expectCleanRefusal(answer, name);
      else if (answer.wrote > 0) await board.rewind();
    };
    await fc.assert(fc.asyncProperty(brokenInput(operation.input, board.known), property), { numRuns, seed });
  }
});

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const BODIES = ["{", "null", "[]", "7", '"a"', "{}{}", "\0", new Uint8Array([0x7b, 0xff, 0x7d]), nested(200_000)];
const VALUES = ["1e999", "-1e999", '"\\ud800"', '{"\\udc00":1}', '{"__proto__":1}', nested(33), nested(200_000)];
const QUERIES = ["?%", "?%ff=%ff", "?%00", "?=", "?limit=1&limit=2", "?limit[]=1", "?__proto__=1", "?constructor=1"];
const SEGMENTS = ["%", "%00", "%ED%A0%80", "%2F", "-1", "1e3%20", "9".repeat(400)];

function* malformed(operation) {
  const fields = Object.keys(operation.input.shape).filter((field) => !pathFields(operation).includes(field));
  for (const query of QUERIES) yield { query };
  for (const segment of SEGMENTS) {
    if (pathFields(operation).some((field) => !operation.input.shape[field].safeParse(segment).success))
      yield { path: operation.path.replace(/\{\w+\}/g, segment) };
  }
  if (operation.method === "GET") return;
  for (const body of BODIES) yield { body };
  for (const [index, value] of VALUES.entries()) yield { body: `{"${fields[index % fields.length]}":${value}}` };
  yield { headers: { "idempotency-key": "k".repeat(256) } };
}

test("a malformed body, path, query or header is refused, and changes nothing", limits, async () => {
  const board = await furnishedBoard();
  for (const [name, operation] of ROWS) {
    for (const request of malformed(operation))
      expectCleanRefusal(await exchange(board, operation, request), `${name} ${JSON.stringify(request).slice(0, 100)}`);
  }
});
