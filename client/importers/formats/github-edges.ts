import { BULLET, markdownLines } from "../markdown.ts";

type Direction = "dependsOn" | "blocks";

const WAITS = `depend(?:s|ent)[ -](?:up)?on|depends|dependenc(?:y|ies)|deps|blocked[ -](?:by|on)|blockers?|requires?|needs|
  pre-?requisites?|wait(?:s|ing) (?:on|for)|(?:(?:must|should) be done |do this |start )?after|can(?:not|'t) start until`;
const FREES = "blocks|blocking|unblocks|required (?:by|for)|needed (?:by|for)|prerequisite (?:for|of)|dependency of";
const SUBJECT = "(?:(?:this|it)(?: (?:issue|task|ticket|story|work|one|feature))?(?: is)?(?: also| currently)? )?";
const PHRASE = new RegExp(`^[^\\p{L}#~]*${SUBJECT}(?:(${FREES})|${WAITS.replace(/\n */g, "")})\\b[\\s:*_]*(.*)$`, "iu");

const ISSUE = /(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d+\b/g;
const LEADING = /^(?:(?:the )?completion of )?(?:(?:issues? |pr )?(?:[\w.-]+\/[\w.-]+)?#\d+\b(?:[\s,&+*_]|and\b)*)+/i;
// In a list under "Dependencies", these say that an issue is only mentioned.
const MENTION = /\b(relate[ds]|see|none|optional|parallel|independent|parent|epic|part of)\b|~~/i;

function withShortLinks(text: string): string {
  return text
    .replace(/\[[^\][]*\]\((https:[^)\s]+)\)/g, "$1")
    .replace(/https:\/\/[\w.-]+\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(?=\d)/g, "$1#")
    .replace(/\bGH-(?=\d)/gi, "#");
}

/** The issues that a text begins with, as in "#12 (the schema), and #14". One that it mentions later is no edge. */
function leadingIssues(text: string): string[] {
  return LEADING.exec(text.replace(/\([^()]*\)/g, "").replace(/^[\s*_]+/, ""))?.[0].match(ISSUE) ?? [];
}

/** Before GitHub had dependencies, people wrote "Requires #12", or listed issues under such words. */
export function edgesIn(body: string, repository: string): Record<Direction, string[]> {
  const edges: Record<Direction, string[]> = { dependsOn: [], blocks: [] };
  const add = (direction: Direction, ids: string[]): void => {
    for (const id of ids) edges[direction].push(id.startsWith("#") ? repository + id : id);
  };
  // Only a list right under the words: after "Depends on: #12", the next list is about something else.
  let under: Direction | undefined;
  for (const { text, literal, heading, underline } of /#\d|\/\d|GH-/i.test(body) ? markdownLines(body) : []) {
    if (literal || underline || text.trim() === "") continue;
    const line = withShortLinks(heading?.title ?? text.replace(BULLET, "").replace(/^\[.\] /, ""));
    const phrases = line.split(/(?<=[.;!|]) +/).map((sentence) => PHRASE.exec(sentence));
    for (const phrase of phrases) if (phrase) add(phrase[1] ? "blocks" : "dependsOn", leadingIssues(phrase[2] ?? ""));
    const [first] = phrases;
    const isItem = !heading && (BULLET.test(text) || /^#\d/.test(line));
    if (first && !/[\p{L}\p{N}]/u.test(first[2] ?? "")) under = first[1] ? "blocks" : "dependsOn";
    else if (!isItem || /:[\s*_]*$/.test(line)) under = undefined;
    else if (under && !first) {
      const leading = leadingIssues(line);
      add(under, leading.length > 0 || MENTION.test(line) ? leading : (line.match(ISSUE) ?? []));
    }
  }
  return edges;
}
