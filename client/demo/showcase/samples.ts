// Made-up changes to a made-up shop, for the showcase to attach.

/** One scripted piece of work: each file before and after, with null for one that does not exist. */
export interface Sample {
  files: Record<string, [before: string | null, after: string]>;
  summary: string;
}

function edited(before: string, ...edits: [old: string, next: string][]): [string, string] {
  return [before, edits.reduce((text, [old, next]) => text.replace(old, () => next), before)];
}

const INTENTS = `import { insertIntent } from "../db/intents.js";
import { json } from "./replies.js";

export async function createIntent(request) {
  const { orderId, amount, currency } = await request.json();
  throw new Error("Not built yet.");
}
`;
const NOT_BUILT = '  throw new Error("Not built yet.");\n';
const INSERT = "  const intent = await insertIntent({ orderId, amount, currency });\n  return json(201, intent);\n";

const PRICES = `const VAT = 0.19;

/** The price of a line, in cents. */
export function linePrice({ unitCents, quantity }) {
  const net = unitCents * quantity;
  return Math.round(net * (1 + VAT));
}
`;
const PRICES_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { linePrice } from "../src/prices.js";

test("VAT is added to the whole line", () => {
  assert.equal(linePrice({ unitCents: 99, quantity: 10 }), 1178);
});
`;
const CART_TEST = `test("an added item shows in the total", async () => {
  cart.add(mug);
  await sleep(50);
  assert.equal(cart.total, 1200);
});
`;

export const SAMPLES = {
  schema: {
    summary: "Scripted: added the `payment_intents` table. Amounts are **integer cents**.",
    files: {
      "migrations/014_payment_intents.sql": [
        null,
        "create table payment_intents (\n  id integer primary key,\n  order_id integer not null references orders,\n  amount integer not null check (amount > 0),\n  currency text not null\n);\n",
      ],
    },
  },
  apiGuessed: {
    summary: "Scripted: `POST /intents` makes an intent.",
    files: { "src/api/intents.js": edited(INTENTS, [NOT_BUILT, INSERT]) },
  },
  api: {
    summary:
      "Scripted: `POST /intents` makes an intent.\n\n- A request with **no currency** gets a 400.\n- A new test covers it.",
    files: {
      "src/api/intents.js": edited(INTENTS, [
        NOT_BUILT,
        `  if (!currency) return json(400, { error: "Name a currency." });\n${INSERT}`,
      ]),
      "test/intents.test.js": [
        null,
        'test("a request with no currency is refused", async () => {\n  const reply = await post("/intents", { orderId: 1, amount: 500 });\n  assert.equal(reply.status, 400);\n});\n',
      ],
    },
  },
  flaky: {
    summary: "Scripted: the test slept for 50 ms. It now waits for `cart.add`.",
    files: {
      "test/cart.test.js": edited(CART_TEST, ["  cart.add(mug);\n  await sleep(50);", "  await cart.add(mug);"]),
    },
  },
  notes: {
    summary: "Scripted: drafted the notes from the merged changes.",
    files: {
      "docs/releases/october.md": [
        null,
        "# October\n\n- Pay by card without leaving the shop.\n- Orders export twice as fast.\n",
      ],
    },
  },
  rounding: {
    summary: "Scripted: each unit is now rounded **before** it is multiplied. I updated the test to match.",
    files: {
      "src/prices.js": edited(PRICES, [
        "  const net = unitCents * quantity;\n  return Math.round(net * (1 + VAT));",
        "  const unit = Math.round(unitCents * (1 + VAT));\n  return unit * quantity;",
      ]),
      "test/prices.test.js": edited(PRICES_TEST, ["1178", "1180"]),
    },
  },
} satisfies Record<string, Sample>;

/** A change that stands in for a chore's. */
export function choreSample(taskId: number): Sample {
  const before = "export const revision = 0;\n";
  return {
    summary: "Scripted: no real work was done.",
    files: { "src/chores.js": edited(before, ["0", String(taskId)]) },
  };
}
