import { LIMITS } from "../../protocol/limits.ts";
import type { Escalation, Verification } from "../../protocol/tasks.ts";
import { same } from "../values.ts";
import { fitDetail, fitEscalation, fitEvidence, fitVerification } from "./size.ts";

/** The fields of a task's row, or of an event's data or changes, that could once grow without bound. */
interface Growing {
  verification?: Verification | null;
  escalation?: Escalation | null;
  checkedFacts?: string[];
  watchedFacts?: string[];
}

interface EventRow {
  type: string;
  data: { changes?: Growing; checks?: Verification["checks"]; detail?: string };
}

/** No shorter row can hold too much evidence, even at three bytes to a character. */
const SMALL_CHARS = LIMITS.evidenceBytes / 3;

function fitTask<Fields extends Growing>(fields: Fields): Fields {
  const { verification, escalation, checkedFacts, watchedFacts } = fields;
  const possible = (keys?: string[]): string[] | undefined => keys?.filter((key) => key.length <= LIMITS.key);
  return {
    ...fields,
    verification: verification && fitVerification(verification),
    escalation: escalation && fitEscalation(escalation),
    checkedFacts: possible(checkedFacts),
    watchedFacts: possible(watchedFacts),
  };
}

function fitEvent(event: EventRow): EventRow {
  const { changes, checks, detail } = event.data;
  const fitted = {
    changes: changes && fitTask(changes),
    checks: checks && fitEvidence(checks),
    detail: detail && fitDetail(detail),
  };
  return { ...event, data: { ...event.data, ...fitted } };
}

/**
 * A row of an export, with its copies of long evidence cut as the board cuts them today. An earlier release could
 * store a row that D1 would refuse. The verdict's own event is left whole.
 */
export function fitOldRow(table: string, text: string): string {
  if (text.length <= SMALL_CHARS || (table !== "tasks" && table !== "events")) return text;
  try {
    const row = JSON.parse(text);
    const fitted = table === "tasks" ? fitTask(row) : fitEvent(row);
    return same(fitted, row) ? text : JSON.stringify(fitted);
  } catch {
    // The table judges a row that is not what it should be.
    return text;
  }
}
