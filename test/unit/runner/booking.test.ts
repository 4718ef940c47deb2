import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Booking } from "../../../client/runner/watch/booking.ts";
import { MusterError } from "../../../client/sdk/errors.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function newBooking(left = {}, answer = () => {}) {
  const state = { left, writes: [] };
  const send = async (spent) => {
    state.writes.push({ at: Date.now(), spent });
    return answer();
  };
  const booking = new Booking({ left: () => state.left, send, signal: new AbortController().signal });
  void booking.run();
  return Object.assign(state, { booking });
}

test("bookings and lease renewals together are five seconds apart, and add up exactly", async () => {
  const { booking, writes } = newBooking();
  for (let tick = 1; tick <= 1_200; tick += 1) {
    booking.add({ tokens: 3, usd: 0.001 });
    if (tick % 170 === 0) void booking.turn().then(() => writes.push({ at: Date.now(), spent: {} }));
    await vi.advanceTimersByTimeAsync(100);
  }
  const gaps = writes.map(({ at }, index) => at - (writes[index - 1]?.at ?? 0));
  expect([Math.min(...gaps), writes.length > 20]).toEqual([5_000, true]);
  const all = [...writes.map(({ spent }) => spent), await booking.takeRest()];
  expect(all.reduce((sum, spent) => sum + (spent?.tokens ?? 0), 0)).toBe(3_600);
});

test("a run that spends nothing writes nothing", async () => {
  const { writes } = newBooking();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(writes).toEqual([]);
});

test("a budget may be spent to the last cent, and what passes it waits for the step", async () => {
  const state = newBooking({ usd: 0.3 });
  const { booking, writes } = state;
  for (const usd of [0.1, 0.2]) booking.add({ usd });
  await vi.advanceTimersByTimeAsync(5_000);
  expect([booking.overBudget, writes.length]).toEqual([false, 1]);
  booking.add({ usd: 0.01 });
  await vi.advanceTimersByTimeAsync(20_000);
  expect([booking.overBudget, writes.length]).toEqual([true, 1]);
  state.left = { usd: 1 };
  expect(booking.overBudget).toBe(false);
});

test.each([
  ["internal", { tokens: 7, usd: 0 }],
  ["allocation_ended", undefined],
])("after the refusal %s, %o is still owed", async (code, owed) => {
  const { booking } = newBooking({}, () => Promise.reject(new MusterError({ code, detail: "No." })));
  booking.add({ tokens: 7 });
  await vi.advanceTimersByTimeAsync(5_000);
  expect(await booking.takeRest()).toEqual(owed);
});
