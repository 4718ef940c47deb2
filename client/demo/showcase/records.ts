import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { AttachmentKind } from "../../../worker/protocol/attachments.ts";
import type { TranscriptEntry } from "../../../worker/protocol/transcript.ts";
import { AttachmentWriter } from "../../runner/attachments/writer.ts";
import type { Client } from "../../sdk/index.ts";
import type { Sample } from "./samples.ts";

/** An allocation, and the agent that holds it. */
export interface Holding {
  agent: Client;
  taskId: number;
  allocationId: number;
}

type Untimed<Entry> = Entry extends unknown ? Omit<Entry, "at"> : never;
export type Said = Untimed<TranscriptEntry>;

export const TEST_OUTPUT = "$ npm test\n\n# tests 214\n# pass 214\n# fail 0\n\n(Scripted: nothing ran.)";

export function diffOf({ files }: Sample): string {
  const patches = Object.entries(files).map(([path, [before, after]]) => {
    const [from, mode] = before === null ? ["/dev/null", "new file mode 100644\n"] : [`a/${path}`, ""];
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    return `diff --git a/${path} b/${path}\n${mode}${createTwoFilesPatch(from, `b/${path}`, before ?? "", after, undefined, undefined, options)}`;
  });
  return patches.join("");
}

function call(id: string, tool: string, input: string, output: string, error = false): Said[] {
  return [
    { type: "call", id, tool, text: input },
    { type: "result", id, text: output, error },
  ];
}

/** What a model might say and do for a sample, in one stretch for each of its four steps. */
export function runOf({ files, summary }: Sample): Said[][] {
  const paths = Object.keys(files);
  return [
    [
      { type: "prompt", text: "Scripted: a real run has the task's brief here." },
      { type: "text", text: `I will read \`${paths[0]}\` and its tests first.` },
      ...call("search", "Grep", `rg -l ${paths[0]?.split(/[/.]/).at(-2)}`, paths.join("\n")),
      ...Object.entries(files).flatMap(([path, [before]]) =>
        before ? call(`read ${path}`, "Read", path, before) : [],
      ),
    ],
    call("red", "Bash", "npm test", "# tests 214\n# pass 213\n# fail 1", true),
    [
      { type: "text", text: "One test fails, as expected. I will make the change." },
      ...paths.flatMap((path) => call(`edit ${path}`, "Edit", path, "The file was changed.")),
    ],
    [...call("green", "Bash", "npm test", TEST_OUTPUT), { type: "text", text: summary }],
  ];
}

export function linesOf(said: Said[]): string[] {
  return said.map((entry) => JSON.stringify({ ...entry, at: new Date().toISOString() }));
}

/** Opens an attachment. The function that it returns adds lines, and closes it if they are the last. */
export function openAttachment(
  { agent, taskId, allocationId }: Holding,
  kind: AttachmentKind,
): (lines: string[], last?: boolean) => Promise<void> {
  const writer = new AttachmentWriter(kind);
  return async (lines, last) => {
    for (const line of lines) writer.addLine(line);
    if (last) await writer.finish((upload) => agent.attach({ id: taskId, allocationId, ...upload }));
    else await writer.sendWith(async (upload) => upload && agent.attach({ id: taskId, allocationId, ...upload }));
  };
}

export function attachDiff(holding: Holding, diff: string): Promise<void> {
  return openAttachment(holding, "diff")(diff.split("\n").slice(0, -1), true);
}
