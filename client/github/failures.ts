import { quote } from "../../worker/protocol/quote.ts";
import { excerpt } from "../common/excerpt.ts";
import { type GitHub, unlessGone } from "./api.ts";
import type { CheckRun, CommitStatus } from "./replies.ts";

/** A check that failed on a commit. */
export interface Failure {
  name: string;
  /** Reads the end of what it printed. */
  output: () => Promise<string>;
}

/** With its heading and its quotation marks, it fits the 4,000 characters that a brief shows of a comment. */
const LOG_CHARS = 3_000;
const LOG_LINES = 80;

/** An Actions log goes on after its error, with the job's clean-up. */
export function endOfLog(log: string): string {
  const lines = log.split(/\r?\n/);
  const error = lines.findLastIndex((line) => line.includes("##[error]"));
  const end = (error < 0 ? lines : lines.slice(0, error + 1)).slice(-LOG_LINES);
  const text = end.map((line) => line.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /, "")).join("\n");
  // Secrets are blanked before the cut, which could halve one.
  return excerpt(text, Infinity).slice(-LOG_CHARS).toWellFormed();
}

async function outputOf(github: GitHub, { id, app, output }: CheckRun): Promise<string> {
  // A job of Actions has the id of its check run.
  const log =
    app?.slug === "github-actions"
      ? await github.get<string | ArrayBuffer>("/actions/jobs/{job_id}/logs", { job_id: id }).catch(unlessGone)
      : undefined;
  if (log) return endOfLog(typeof log === "string" ? log : Buffer.from(log).toString());
  return endOfLog([output.title, output.summary, output.text].filter(Boolean).join("\n"));
}

/** CI reports as check runs or as commit statuses. One that was cancelled says nothing of the work. */
export async function failuresOn(github: GitHub, ref: string): Promise<Failure[]> {
  const runs = await github.list<CheckRun>("/commits/{ref}/check-runs", { ref, filter: "latest" });
  const { statuses } = await github.get<{ statuses: CommitStatus[] }>("/commits/{ref}/status", { ref, per_page: 100 });
  return [
    ...runs
      .filter(({ conclusion }) => conclusion === "failure" || conclusion === "timed_out")
      .map((run) => ({ name: run.name, output: () => outputOf(github, run) })),
    ...statuses
      .filter(({ state }) => state === "failure" || state === "error")
      .map(({ context, description, target_url }) => ({
        name: context,
        output: async () => endOfLog([description, target_url].filter(Boolean).join("\n")),
      })),
  ].map((failure) => ({ ...failure, name: quote(failure.name.slice(0, 100), "inline") }));
}
