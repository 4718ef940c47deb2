import type { Input, OperationName, Output } from "../../../worker/protocol/table.ts";
import type { Line } from "../../common/terminal/print.ts";
import type { CallOptions, Client } from "../../sdk/index.ts";
import type { CommandHelp } from "../define.ts";
import type { Flag, Wording } from "../input/flags.ts";
import type { Fields } from "../input/values.ts";

/** How an operation reads on a command line. All of it is optional: the table of operations supplies the rest. */
export interface Spec<In = Fields, Out = unknown> {
  /** Such as `agent add`. The operation's name in kebab case by default. */
  words?: string;
  summary?: string;
  examples?: CommandHelp["examples"];
  /** The fields given by position. Those of the path by default. */
  positionals?: (keyof In & string)[];
  /** Another name or description for a field's flag, or false for none. */
  fields?: { [Field in keyof In]?: Wording | false };
  /** Flags beside those that the schema gives. */
  flags?: Flag[];
  /** Takes any number of further arguments. */
  rest?: Flag;
  /** Offers `--clear FIELD`. */
  clears?: boolean;
  /** The field that a file holding only a list stands for. */
  listField?: keyof In & string;
  /** Input that this command always sends. Without `fields`, it then takes only its positionals. */
  fixed?: Partial<In>;
  /** Always reads to the last page. */
  allPages?: boolean;
  /** Further commands for the same operation. */
  variants?: Spec<In, Out>[];
  /** Takes the place of the one request. */
  send?(board: Client, input: In, call: CallOptions): Promise<Out>;
  show?(reply: Out, input: In): Line[];
  /** Whether the reply means "do not go ahead", which a script must be able to tell from the exit code. */
  declines?(reply: Out): boolean;
}

export type Specs = { [Name in OperationName]?: Spec<Input<Name>, Output<Name>> };
