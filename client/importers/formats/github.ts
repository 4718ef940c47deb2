import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, newEntry } from "../backlog.ts";
import { Fields, plainName, textOr } from "../fields.ts";
import { type JsonItem, notATask } from "../json-items.ts";
import { BULLET, criteriaIn, linesUnder, markdownLines } from "../markdown.ts";
import { priorityOf } from "../vocabulary.ts";
import { commentSections } from "./comments.ts";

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

const WAITS = "depends on|blocked by";
const OPENING = new RegExp(`^[\\s>*_-]*(?:\\[.\\] )?(?:${WAITS})\\b[\\s:*_]*`, "i");

/** The issues that a text begins with, as in "#12 (the schema), and #14". One that it mentions later is no edge. */
function leadingIssues(text: string): string[] {
  const plain = text
    .replace(/\[[^\]]*\]\((https:[^)\s]+)\)/g, "$1")
    .replace(/https:\/\/[\w.-]+\/([\w.-]+\/[\w.-]+)\/issues\/(?=\d)/g, "$1#")
    .replace(/\([^()]*\)/g, "");
  return /^(?:(?:[\w.-]+\/[\w.-]+)?#\d+\b(?:[\s,&]|and\b)*)+/.exec(plain)?.[0].match(/[\w./-]*#\d+/g) ?? [];
}

/** Before GitHub had dependencies, people began a line with "Depends on #12", or listed issues under those words. */
function blockersIn(body: string, repository: string): string[] {
  const stated = markdownLines(body).filter(({ text }) => OPENING.test(text));
  // Only a list right under the words: after "Depends on: #12", the next list is about something else.
  const under = linesUnder(body, WAITS).filter(({ text }) => text.trim() !== "");
  const end = under.findIndex(({ text }) => !BULLET.test(text));
  return [...stated, ...(end < 0 ? under : under.slice(0, end))]
    .filter(({ literal }) => !literal)
    .flatMap(({ text }) =>
      leadingIssues(
        text
          .replace(OPENING, "")
          .replace(BULLET, "")
          .replace(/^\[.\] /, ""),
      ),
    )
    .map((id) => (id.startsWith("#") ? repository + id : id));
}

function priorityIn(labels: string[]): string {
  const words = labels.map((label) =>
    /^(?:prio(?:rity)?\W+(.+)|(p\d)\b.*|(.+)\Wpriority)$/i.exec(label)?.slice(1).join(""),
  );
  return words.find((word) => word && priorityOf(word) !== undefined) ?? "";
}

function stateOf(issue: Fields): string {
  const state = issue.text("state") || (issue.flag("closed") || issue.text("closedAt") ? "closed" : "open");
  const reason = issue.text("stateReason");
  return plainName(state) === "closed" && ["notplanned", "duplicate"].includes(plainName(reason)) ? reason : state;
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
  return newEntry({
    ...{ id, labels, description, original },
    title: issue.text("title"),
    status: stateOf(issue),
    parked: issue.flag("isPinned") ? "proposed" : undefined,
    priority: priorityIn(labels),
    sections: commentSections(issue),
    criteria: criteriaIn(description),
    parents: linked("parent"),
    children: linked("subIssues"),
    dependsOn: [...linked("blockedBy"), ...blockersIn(description, repository)],
    blocks: linked("blocking"),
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
  const entries = items
    .filter(isIssue)
    .map(readIssue)
    .sort((a, b) => number(a) - number(b));
  return { format: "github", entries, notes: items.filter((item) => !isIssue(item)).map(notATask) };
}
