// The hooks load this on every tool call, so it imports nothing.

/** One use of a tool by a model, with what came back. */
export interface ToolCall {
  tool: string;
  input?: unknown;
  result?: unknown;
  /** Any fingerprint of the files after the call. One that the run has not had before makes every call new again. */
  files?: string;
}

/** What the rule remembers of one run. It is plain JSON, and bounded. */
export interface CallHistory {
  /** Marks of the calls since the last new file content, oldest first. */
  calls: readonly string[];
  /** Marks of the file contents that the run has had. */
  contents: readonly string[];
  /** The repeats in a row, in tenths. */
  streakTenths: number;
  /** What the calls of that streak looked like, for the warning. */
  repeated: readonly string[];
}

export type Judgement =
  | { directive: "continue"; history: CallHistory; reason?: undefined }
  | { directive: "reread" | "restart"; history: CallHistory; reason: string };

export const NO_CALLS: CallHistory = { calls: [], contents: [], streakTenths: 0, repeated: [] };
export const DEFAULT_REPEATS = 6;

const REMEMBERED = 500;
const CALLS_NAMED = 4;
const NAME_CHARS = 100;

/** How long a test run or a command took differs each time, and tells the model nothing new. */
const TIMINGS = [
  /\b(?:in|took|time:?|duration(?:_ms)?:?) {1,8}\d{1,9}(?:\.\d{1,9} ?(?:m?s\b|seconds\b)?| ?ms\b)/gi,
  /\(\d{1,9}(?:\.\d{1,9})? ?ms\)/g,
  /\bStart at {1,8}\d\d:\d\d:\d\d/g,
  /\bChunk ID: \w{1,32}/g,
];
const WAITING_TOOL = /(?:^|[^a-z])(?:wait|sleep|poll)|^(?:BashOutput|TaskOutput|write_stdin)$/i;
const SLEEPS = /\bsleep +(?:[1-9]|0?\.\d+[mh])/i;

/** Two 32-bit multiplicative hashes. A mark only has to tell a few hundred calls apart. */
function markOf(text: string): string {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index += 1) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
  }
  return `${(low >>> 0).toString(36)}.${(high >>> 0).toString(36)}`;
}

function comparable(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (value instanceof Error) return String(value);
  if (value instanceof Map || value instanceof Set) return [...value];
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  if (entries.length === 0 && String(value) !== "[object Object]") throw new TypeError("Its content is hidden.");
  return Object.fromEntries(entries);
}

/** Undefined for what cannot be compared, such as a stream. */
function textOf(value: unknown): string | undefined {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value, comparable) ?? "");
  } catch {
    return undefined;
  }
}

function markOfCall({ tool, input, result }: ToolCall): string | undefined {
  const [asked, answered] = [textOf(input), textOf(result)];
  if (asked === undefined || answered === undefined) return undefined;
  const timeless = TIMINGS.reduce((text, timing) => text.replace(timing, ""), answered);
  return markOf(`${tool}\0${asked}\0${timeless}`);
}

function remember(marks: readonly string[], mark: string): string[] {
  return [...marks.filter((other) => other !== mark), mark].slice(-REMEMBERED);
}

/** Whether the run has had this call and result. Measuring the files is slow, and is needed only if it has. */
export function isRepeat(history: CallHistory, call: ToolCall): boolean {
  const mark = markOfCall(call);
  return mark !== undefined && history.calls.includes(mark);
}

/** Takes note of the files' content. Going back to an earlier content is nothing new. */
export function withFiles(history: CallHistory, files: string): CallHistory {
  const mark = markOf(files);
  return history.contents.includes(mark) ? history : { ...NO_CALLS, contents: remember(history.contents, mark) };
}

/**
 * Judges a run's next call. A repeat is a call and result that the run has had before, with no new file content
 * between. Half of `limit` repeats in a row bring a warning, and `limit` end the run. A call that waits counts as a
 * tenth of one, since a long build looks the same many times.
 *
 * @example ({ history, directive, reason } = judgeCall(history, { tool, input, result }, brief.budget.repeats));
 */
export function judgeCall(before: CallHistory, call: ToolCall, limit: number = DEFAULT_REPEATS): Judgement {
  const known = call.files === undefined ? before : withFiles(before, call.files);
  const mark = markOfCall(call);
  const calls = mark === undefined ? known.calls : remember(known.calls, mark);
  if (mark === undefined || !known.calls.includes(mark))
    return { directive: "continue", history: { ...NO_CALLS, calls, contents: known.contents } };

  const input = textOf(call.input) ?? "";
  const streakTenths = known.streakTenths + (WAITING_TOOL.test(call.tool) || SLEEPS.test(input) ? 1 : 10);
  const name = JSON.stringify(`${call.tool} ${input}`.slice(0, NAME_CHARS).trim().toWellFormed());
  const repeated = remember(known.repeated, name).slice(-CALLS_NAMED);
  const found = `The same tool calls keep giving the same results: ${repeated.join(", ")}.`;
  if (streakTenths >= limit * 10)
    return { directive: "restart", history: { ...NO_CALLS, contents: known.contents }, reason: found };

  const history = { ...known, calls, streakTenths, repeated };
  const warnAt = Math.ceil(limit / 2) * 10;
  if (known.streakTenths >= warnAt || streakTenths < warnAt) return { directive: "continue", history };
  const advice = "Read the brief again and try another way, or say what blocks you. More repeats will end this run.";
  return { directive: "reread", history, reason: `${found} ${advice}` };
}
