import { stripVTControlCharacters } from "node:util";
import type { Upload } from "../../../worker/protocol/attachments.ts";
import type { TranscriptEntry } from "../../../worker/protocol/transcript.ts";
import { excerpt } from "../../common/excerpt.ts";
import { blanker } from "../../common/secrets.ts";
import { asText } from "../../harnesses/fields.ts";
import type { RunEvent } from "../../harnesses/harness.ts";
import type { HeldJob } from "../held-job.ts";
import type { Slot } from "../slot.ts";
import { keepWhole, send } from "./keep.ts";
import { AttachmentWriter } from "./writer.ts";

type Untimed<Entry> = Entry extends unknown ? Omit<Entry, "at"> : never;
type Said = Untimed<TranscriptEntry>;

/** Even with every character escaped, an entry then cleans in a part. */
const ENTRY_CHARS = { prompt: 16_000, other: 6_000, name: 200 };

function entryOf(event: RunEvent): Said | undefined {
  switch (event.type) {
    case "text":
    case "result":
      return event;
    case "call":
      return { type: "call", id: event.id, tool: event.tool, text: asText(event.input) };
    case "steered":
      return { type: "prompt", text: event.text };
    case "denied":
      return { type: "notice", text: `The harness did not allow a call of ${event.tool}.` };
    case "compacted":
      return { type: "notice", text: "The harness replaced the conversation by a summary." };
    default:
      return undefined;
  }
}

/** One run's record: whole in a file, and blanked and shortened for the board. */
export class RunTranscript {
  readonly #writer = new AttachmentWriter("transcript");
  readonly #slot: Slot;
  readonly #held: HeldJob;
  readonly #keep: (text: string) => void;
  readonly #blank = blanker();
  readonly #spent: { tokens?: number; usd?: number } = {};
  /** A command's latest lines, which share one entry. */
  #printed = "";

  constructor(slot: Slot, held: HeldJob) {
    this.#slot = slot;
    this.#held = held;
    this.#keep = keepWhole(slot, held, "jsonl");
  }

  get hasNews(): boolean {
    return this.#printed !== "" || this.#writer.hasNews;
  }

  /** Lets what is new ride on a request that is made anyway. */
  sendWith<Reply>(request: (upload: Upload | undefined) => Promise<Reply>): Promise<Reply> {
    this.#gatherPrinted();
    return this.#writer.sendWith(request);
  }

  add(said: Said): void {
    this.#gatherPrinted();
    this.#write(said);
  }

  take(event: RunEvent): void {
    if (event.type === "printed") {
      if (this.#printed.length + event.text.length >= ENTRY_CHARS.other) this.#gatherPrinted();
      this.#printed += `${event.text}\n`;
    }
    const said = entryOf(event);
    if (said) this.add(said);
    if (event.type !== "spend") return;
    for (const measure of ["tokens", "usd"] as const) {
      const amount = event.spent[measure];
      if (amount !== undefined) this.#spent[measure] = (this.#spent[measure] ?? 0) + amount;
    }
  }

  /** Says how the run ended, and sends what is left. */
  close(how: string): Promise<void> {
    this.add({ type: "end", text: how, ...this.#spent });
    return send(this.#slot, this.#held, this.#writer);
  }

  #gatherPrinted(): void {
    if (this.#printed.trim()) this.#write({ type: "text", text: this.#printed });
    this.#printed = "";
  }

  #write(said: Said): void {
    const entry = { at: new Date().toISOString(), ...said };
    this.#keep(`${JSON.stringify(entry)}\n`);
    // An excerpt is blanked too, but knows nothing of a private key that began in the entry before.
    const clean = (text: string, max: number): string => excerpt(this.#blank(stripVTControlCharacters(text)), max);
    const shown = {
      ...entry,
      text: clean(said.text, said.type === "prompt" ? ENTRY_CHARS.prompt : ENTRY_CHARS.other),
      ...("id" in said && { id: clean(said.id, ENTRY_CHARS.name) }),
      ...("tool" in said && { tool: clean(said.tool, ENTRY_CHARS.name) }),
    };
    this.#writer.addLine(JSON.stringify(shown));
  }
}
