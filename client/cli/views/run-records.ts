import type { Stretch } from "../../../worker/protocol/attachments.ts";
import type { TranscriptEntry, TranscriptItem } from "../../../worker/protocol/transcript.ts";
import { count, spaced } from "../../common/terminal/format.ts";
import { type Line, type Style, styled } from "../../common/terminal/print.ts";
import { safeLine, safeText } from "../../common/terminal/safe.ts";
import type { RunPart } from "../../night/attachments.ts";
import { cost } from "./night.ts";

export const LEFT_OUT = "[The middle is left out here. The runner's logs folder has the whole.]";
const SHORT = { lines: 6, chars: 200 };

function diffStyle(line: string): Style | undefined {
  if (/^(diff --git|--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/.test(line)) return "bold";
  return ({ "+": "green", "-": "red", "@": "cyan" } as const)[line[0] ?? ""];
}

export function showDiff(stretches: Stretch[]): Line[] {
  return stretches.flatMap((text) =>
    text === null
      ? [styled("yellow", LEFT_OUT)]
      : text
          .replace(/\r?\n$/, "")
          .split(/\r?\n/)
          .map((line) => styled(diffStyle(line), line)),
  );
}

/** A call's command or file, where its input has one. */
function gistOf(input: string): string {
  try {
    const { command, file_path: file, path, pattern } = JSON.parse(input);
    return [command, file, pattern, path].find((value) => typeof value === "string") ?? input;
  } catch {
    return input;
  }
}

function shorten(lines: string[]): string[] {
  const half = SHORT.lines / 2;
  const kept =
    lines.length > SHORT.lines + 1
      ? [...lines.slice(0, half), `… ${count(lines.length - SHORT.lines, "line")} …`, ...lines.slice(-half)]
      : lines;
  return kept.map((line) => (line.length > SHORT.chars ? `${line.slice(0, SHORT.chars).toWellFormed()}…` : line));
}

function describe(entry: TranscriptEntry, full: boolean): [label: string, style: Style | undefined, text: string] {
  switch (entry.type) {
    case "prompt":
      return ["prompt", "dim", full ? entry.text : (entry.text.split("\n")[0] ?? "")];
    case "text":
      return ["says", undefined, entry.text];
    case "call":
      return ["calls", "cyan", `${safeLine(entry.tool)} ${full ? entry.text : gistOf(entry.text)}`];
    case "result":
      return entry.error ? ["error", "red", entry.text] : ["result", "dim", entry.text];
    case "notice":
      return ["runner", "yellow", entry.text];
    case "end":
      return [
        "end",
        "bold",
        spaced(entry.text, entry.tokens !== undefined && `(${cost({ usd: entry.usd ?? 0, tokens: entry.tokens })})`),
      ];
  }
}

/** Every line after an entry's first is indented, so that none can pose as another entry. */
function showItem(item: TranscriptItem, full: boolean): Line[] {
  if (item.type === "gap") return [styled("yellow", LEFT_OUT)];
  const [label, style, text] = describe(item, full);
  const lines = safeText(text).trimEnd().split("\n");
  const head = `${new Date(item.at).toTimeString().slice(0, 8)} ${label.padEnd(7)}`;
  return (full || item.type === "text" ? lines : shorten(lines)).map((line, index) => [
    styled("dim", index === 0 ? head : " ".repeat(head.length)),
    styled(style, line),
  ]);
}

export function showRunPart({ attachment, run, opens, items }: RunPart, full = false): Line[] {
  const { agent, allocationKind, live } = attachment;
  const heading = `Run ${run}: ${agent} ${allocationKind === "work" ? "works" : "reviews"}${live ? " (live)" : ""}`;
  return [
    ...(opens ? [...(run > 1 ? [""] : []), styled("bold", heading)] : []),
    ...items.flatMap((item) => showItem(item, full)),
  ];
}
