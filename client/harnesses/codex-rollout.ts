import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { sleep } from "../sdk/time.ts";
import { count, parseLine, words } from "./fields.ts";
import type { Usage } from "./prices.ts";

const POLL_MS = 100;
const NEWLINE = 10;

const tokens = z.object({ input_tokens: count, output_tokens: count, cached_input_tokens: count });
const rolloutLine = z.object({
  timestamp: z.string(),
  type: z.string(),
  payload: z.object({
    model: words,
    info: z.object({ total_token_usage: tokens, last_token_usage: tokens }).optional().catch(undefined),
  }),
});

/** The usage of one request, as Codex writes it. */
export const codexUsage = tokens.transform(
  ({ input_tokens: input, output_tokens: output, cached_input_tokens: cacheRead }): Usage => ({
    ...{ input, output, cacheRead },
    cacheWrite: 0,
  }),
);

async function findRollout(home: string, threadId: string): Promise<string | undefined> {
  const folder = join(home, "sessions");
  const name = (await readdir(folder, { recursive: true })).find((path) => path.endsWith(`-${threadId}.jsonl`));
  return name && join(folder, name);
}

/**
 * Follows the file in which Codex records a conversation, and reports each request from `since` on. It is the only
 * place where `codex exec` says what it uses before it ends.
 */
export async function followRollout(
  { home, threadId, since, signal }: { home: string; threadId: string; since: number; signal: AbortSignal },
  onRequest: (usage: Usage, model: string | undefined) => void,
): Promise<void> {
  let path: string | undefined;
  let offset = 0;
  let model: string | undefined;
  let total = 0;
  const take = (line: string): void => {
    const { data } = rolloutLine.safeParse(parseLine(line));
    if (data?.type === "turn_context") model = data.payload.model;
    if (!data?.payload.info) return;
    const { total_token_usage: all, last_token_usage: last } = data.payload.info;
    // A count is written again when only the rate limits change.
    const isNew = all.input_tokens + all.output_tokens !== total;
    total = all.input_tokens + all.output_tokens;
    if (isNew && Date.parse(data.timestamp) >= since) onRequest(codexUsage.parse(last), model);
  };
  const readOn = async (): Promise<void> => {
    path ??= await findRollout(home, threadId);
    if (!path) return;
    const bytes = Buffer.concat(await createReadStream(path, { start: offset }).toArray());
    const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
    offset += whole.length;
    if (!signal.aborted) for (const line of whole.toString().split("\n")) take(line);
  };
  while (!signal.aborted) {
    // With `--ephemeral` there is never a file, and the total at the end is all that is known.
    await readOn().catch(() => {});
    await sleep(path ? POLL_MS : 5 * POLL_MS, signal);
  }
}
