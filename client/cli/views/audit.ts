import type { AuditReport } from "../../audit/audit.ts";
import { type Finding, PROMISES } from "../../audit/findings.ts";
import { type Line, styled } from "../../common/terminal/print.ts";
import { safeLine } from "../../common/terminal/safe.ts";

const SHOWN_PER_PROMISE = 10;

function findingLine({ seq, taskId, detail }: Finding): Line {
  const place = seq === undefined ? "" : `event ${seq}${taskId === undefined ? "" : `, task ${taskId}`}: `;
  return `        ${place}${safeLine(detail)}`;
}

export function auditView({ head, tasks, allocations, onceKeys, findings }: AuditReport): Line[] {
  const promises = Object.entries(PROMISES).flatMap(([name, promise]): Line[] => {
    const broken = findings.filter((finding) => finding.promise === name);
    const hidden = broken.length - SHOWN_PER_PROMISE;
    return [
      [broken.length > 0 ? styled("red", "BROKEN") : styled("green", "kept  "), "  ", promise],
      ...broken.slice(0, SHOWN_PER_PROMISE).map(findingLine),
      ...(hidden > 0 ? [`        and ${hidden} more: see --json`] : []),
    ];
  });
  const scope = `${tasks} task(s), ${allocations} allocation(s) and ${onceKeys} once-only key(s)`;
  return [...promises, "", `Checked ${scope}, up to event ${head}.`];
}
