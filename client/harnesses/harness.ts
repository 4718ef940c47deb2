import type { Spend } from "../../worker/protocol/contract.ts";

/** How a harness says that its run ended. */
export type Ending =
  /** The model ended its turn. `text` is its last message. */
  | { kind: "finished"; text: string }
  /** The harness stopped at a cap of its own. `resumable` is false if the conversation would meet it again at once. */
  | { kind: "capped"; text: string; detail: string; resumable: boolean }
  /** The provider refused for a usage or rate limit. */
  | { kind: "limited"; text: string; detail: string; resetsAt: Date | undefined }
  | { kind: "failed"; text: string; detail: string };

/** What happens in a run, in the same words for every harness. */
export type RunEvent =
  /** The model begins to work in this conversation. It takes back an ending that came before. */
  | { type: "started"; conversation: string | undefined }
  | { type: "text"; text: string }
  /** A line that a plain command printed. */
  | { type: "printed"; text: string }
  /** The runner put this before the model while it worked. */
  | { type: "steered"; text: string }
  /** `subagent` is absent for the main agent's calls. */
  | { type: "call"; id: string; tool: string; input: unknown; subagent?: string }
  | { type: "result"; id: string; text: string; error: boolean }
  /** The harness did not let the model make this call. */
  | { type: "denied"; id: string; tool: string }
  /** What was spent since the last such event. `usd` is absent when nothing says what it cost. */
  | { type: "spend"; spent: Spend }
  /** The harness has replaced the conversation by a summary. */
  | { type: "compacted" }
  /** Something that the operator should hear once. */
  | { type: "warning"; text: string }
  | { type: "ending"; ending: Ending };

export type Emit = (event: RunEvent) => void;

export interface RunRequest {
  prompt: string;
  cwd: string;
  /** The conversation to go on with, as a `started` event named it. */
  resume?: string;
  /** It runs inside a sandbox already. Sandboxes do not nest, so its own must be off. */
  sandboxed: boolean;
}

/** The process, as an adapter sees it. */
export interface Wire {
  emit: Emit;
  /** Writes to its standard input. Returns false once that is closed. */
  write: (text: string) => boolean;
  closeInput: () => void;
}

/** An adapter's side of one run. */
export interface Conversation {
  /** Takes each line of standard output. */
  read: (line: string) => void;
  /** Puts a message before the model. Resolves to false if it came too late. */
  steer?: (text: string) => Promise<boolean>;
  /** Asks it to stop and to say what it has spent. Without this, the process is only ended. */
  interrupt?: () => void;
  /** Called when the process has gone, to emit what is still owed. */
  finish?: () => void;
}

/** A program that runs a model. To add one, write a file that returns this, and name it in choose.ts. */
export interface Harness {
  /** Names it in messages, and tells whose a saved conversation is. */
  name: string;
  /** The program, and the arguments that the operator gave it. */
  words: readonly string[];
  /** It speaks a protocol, so its silence means something and its ending outranks its exit code. */
  speaksProtocol: boolean;
  /** It may be any program, so the runner cannot tell what it needs to write. */
  unknown?: boolean;
  /** The operator told it to change no files. */
  readOnly?: boolean;
  /** The folders outside the checkout that it must write, for its conversations and its sign-in. */
  writes: (env: NodeJS.ProcessEnv) => string[];
  /**
   * The settings and instructions within those, which a worker could turn on its reviewer or on the operator.
   * A folder ends in a slash.
   */
  keeps?: (env: NodeJS.ProcessEnv) => string[];
  command: (request: RunRequest) => string[];
  converse: (request: RunRequest, wire: Wire) => Conversation;
}
