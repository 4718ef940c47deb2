import { blanker } from "../../common/secrets.ts";
import { tryGit } from "../../git/exec.ts";
import { hasCommit, tipOf } from "../../git/repository.ts";
import type { HeldJob } from "../held-job.ts";
import type { Slot } from "../slot.ts";
import { readSubmission } from "../verify/submission.ts";
import { keepWhole, send } from "./keep.ts";
import { AttachmentWriter } from "./writer.ts";

/** Nobody reads a minified line, and it must fit in a part. */
const LINE_CHARS = 10_000;
/** The user's own settings must not change the form that the console reads. */
const PLAIN = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--find-renames", "--unified=3"];
const PREFIXES = ["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"];

/** Attaches the change from `base` to `commit` to the task that is held. */
export async function attachDiff(
  slot: Slot,
  held: HeldJob,
  { base, commit }: { base: string; commit: string },
): Promise<void> {
  if (!slot.repository) return;
  const args = [
    "-c",
    "core.quotePath=false",
    "-c",
    "diff.suppressBlankEmpty=false",
    "diff",
    ...PLAIN,
    ...PREFIXES,
    base,
    commit,
    "--",
  ];
  // With the work's own .gitattributes, it could have any file shown as binary.
  const { ok, stdout, stderr } = await tryGit(slot.repository.root, args, { env: { GIT_ATTR_SOURCE: base } });
  if (!ok) return held.say(`its diff cannot be made. ${stderr}`);
  keepWhole(slot, held, "diff")(stdout);
  const writer = new AttachmentWriter("diff");
  for (const line of blanker()(stdout).split("\n").slice(0, -1))
    writer.addLine(line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS).toWellFormed()} [… cut]` : line);
  await send(slot, held, writer);
}

/** For a worker. A verifier attaches the diff of what it checks, but some contracts need no verifier. */
export async function attachDiffIfUnverified(slot: Slot, held: HeldJob): Promise<void> {
  const { repository, board, options } = slot;
  if (!repository || held.job.brief.checks.some(({ kind }) => kind === "command" || kind === "review")) return;
  const { task } = await board.getTask({ id: held.taskId });
  const { commit } = task.state;
  if (!(await hasCommit(repository, commit))) return;
  await attachDiff(
    slot,
    held,
    await readSubmission({ repository, task }, String(commit), await tipOf(repository, options.land)),
  );
}
