import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, newEntry } from "../backlog.ts";
import { Fields, plainName, textOr } from "../fields.ts";
import { type JsonItem, listItems, newestOnly, notATask } from "../json-items.ts";
import { criteriaIn } from "../markdown.ts";
import { priorityOf, statusOf } from "../vocabulary.ts";
import { commentSections } from "./comments.ts";
import { edgesIn } from "./github-edges.ts";

const GH_FIELDS = "number,url,title,body,state,stateReason,labels,comments";

export function isGitHubIssue(value: unknown): boolean {
  const fields = new Fields(value);
  return fields.has("number") || (!fields.has("status") && ["body", "state", "url"].some((name) => fields.has(name)));
}

/** `OWNER/REPO#12`, or `#12` in a list that has no addresses. */
function idOf(issue: unknown, repository = ""): string {
  const fields = new Fields(issue);
  const [, place, inUrl] = /\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)$/.exec(fields.text("html_url", "url")) ?? [];
  const number = textOr(issue, "number") || inUrl;
  return number ? `${place ?? repository}#${number}` : "";
}

function priorityIn(labels: string[]): string {
  const words = labels.map((label) =>
    /^(?:prio(?:rity)?\W+(.+)|(p\d)\b.*|(.+)\Wpriority)$/i.exec(label)?.slice(1).join(""),
  );
  return words.find((word) => word && priorityOf(word) !== undefined) ?? "";
}

function stateOf(issue: Fields): string {
  const state =
    textOr(issue.get("state") ?? issue.get("status"), "name") ||
    (issue.flag("closed") || issue.text("closedAt") ? "closed" : "open");
  const reason = issue.text("stateReason");
  return plainName(state) === "closed" && ["notplanned", "duplicate"].includes(plainName(reason)) ? reason : state;
}

/** Labels such as `blocked` or `status: on hold` say more of an open issue than its state does. */
function statusIn(issue: Fields, labels: string[]): Pick<Entry, "status" | "places"> {
  const state = stateOf(issue);
  const stated = labels.flatMap((label) => /^(?:status|state)\s*[:/-]+\s*(.+)$/i.exec(label)?.[1] ?? []);
  const unknown = statusOf(state) === "queued" ? stated.find((word) => !statusOf(word)) : undefined;
  return { status: unknown ?? state, places: [...stated, ...labels].filter((word) => statusOf(word) !== "queued") };
}

function readIssue({ value, original }: JsonItem): Entry {
  const issue = new Fields(value);
  const id = idOf(value);
  const repository = id.split("#")[0] as string;
  // A linked issue always has an address, which is no use when the listed ones have none.
  const linked = (name: string): string[] =>
    issue.list(name).map((other) => idOf(repository ? other : textOr(other, "number"), repository));
  const description = issue.text("body").replace(/\r\n/g, "\n");
  const labels = issue.texts("labels", "name");
  const written = edgesIn(description, repository);
  return newEntry({
    ...{ id, labels, description, original },
    title: issue.text("title"),
    ...statusIn(issue, labels),
    parked: issue.flag("isPinned") ? "proposed" : undefined,
    priority: priorityIn(labels),
    sections: commentSections(issue),
    criteria: criteriaIn(description),
    parents: linked("parent"),
    children: linked("subIssues"),
    dependsOn: [...linked("blockedBy"), ...written.dependsOn],
    blocks: [...linked("blocking"), ...written.blocks],
  });
}

export function readGitHub(items: JsonItem[]): Backlog {
  const isIssue = ({ value }: JsonItem): boolean => {
    const fields = new Fields(value);
    return fields.text("title", "number") !== "" && !fields.has("pull_request");
  };
  if (items.length > 0 && !items.some(({ value }) => new Fields(value).has("title")))
    throw new UserError(`The issues have no titles. List them with \`gh issue list --json ${GH_FIELDS}\`.`);
  const number = ({ id }: Entry): number => Number(id.split("#")[1]) || 0;
  // gh lists the newest first.
  const entries = newestOnly(items.filter(isIssue), (value) => idOf(value))
    .map(readIssue)
    .sort((a, b) => number(a) - number(b));
  return { format: "github", stableIds: true, entries, notes: items.filter((item) => !isIssue(item)).map(notATask) };
}

/** Issues as `gh` or GitHub's REST API lists them, for `syncRecords`. */
export function githubBacklog(issues: unknown[]): Backlog {
  return readGitHub(listItems(issues));
}
