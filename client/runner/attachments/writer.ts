import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import {
  ATTACHMENT_LIMITS,
  type AttachmentKind,
  type AttachmentPart,
  type Upload,
} from "../../../worker/protocol/attachments.ts";

const { partTextBytes, headBytes, tailBytes, partsPerRequest } = ATTACHMENT_LIMITS;

/** Turns lines into an attachment's parts, and keeps those that the board has yet to take. Its memory is bounded. */
export class AttachmentWriter {
  readonly #key = randomUUID();
  readonly #kind: AttachmentKind;
  #lines: string[] = [];
  #lineBytes = 0;
  #unsent: AttachmentPart[] = [];
  #offset = 0;

  constructor(kind: AttachmentKind) {
    this.#kind = kind;
  }

  get hasNews(): boolean {
    return this.#lines.length + this.#unsent.length > 0;
  }

  /** The line must be shorter than a part. */
  addLine(line: string): void {
    const bytes = Buffer.byteLength(line) + 1;
    if (this.#lineBytes + bytes > partTextBytes) this.#seal();
    this.#lines.push(line);
    this.#lineBytes += bytes;
  }

  /** Makes one request with what is new, if anything is. When it fails, those parts go with the next. */
  async sendWith<Reply>(request: (upload: Upload | undefined) => Promise<Reply>): Promise<Reply> {
    return this.hasNews ? this.#send(request, false) : request(undefined);
  }

  /** Sends all that is left, and closes the attachment. */
  async finish(request: (upload: Upload) => Promise<unknown>): Promise<void> {
    do await this.#send(request, true);
    while (this.hasNews);
  }

  async #send<Reply>(request: (upload: Upload) => Promise<Reply>, closing: boolean): Promise<Reply> {
    this.#seal();
    const parts = this.#unsent.slice(0, partsPerRequest);
    const last = closing && parts.length === this.#unsent.length;
    const reply = await request({ key: this.#key, kind: this.#kind, parts, last });
    this.#unsent = this.#unsent.filter((part) => !parts.includes(part));
    return reply;
  }

  #seal(): void {
    if (this.#lines.length === 0) return;
    const data = gzipSync(`${this.#lines.join("\n")}\n`).toString("base64");
    this.#unsent.push({ offset: this.#offset, data });
    this.#offset += data.length;
    this.#lines = [];
    this.#lineBytes = 0;
    // The board would drop the middle anyway.
    this.#unsent = this.#unsent.filter(
      (part) => part.offset < headBytes || part.offset + part.data.length > this.#offset - tailBytes,
    );
  }
}
