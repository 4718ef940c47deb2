import type { Wait } from "../../../worker/protocol/tasks.ts";
import { details } from "../../common/terminal/details.ts";
import type { Line } from "../../common/terminal/print.ts";

export function describeWait({ gate, detail, who }: Wait): string {
  return `${gate}: ${detail} (who can act: ${who})`;
}

export function showWaits(waits: Wait[]): Line[] {
  return details([["waits on", waits.map(describeWait)]]);
}
