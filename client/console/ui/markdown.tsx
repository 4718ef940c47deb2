import MarkdownIt from "markdown-it";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { reveal, revealHidden } from "./format.ts";
import { Code, CodeBlock } from "./layout.tsx";

// Entities and link definitions are off, since each shows something other than what an agent will read.
const parser = new MarkdownIt({ html: false }).disable(["entity", "reference"]);
parser.normalizeLink = (url) => url;
parser.normalizeLinkText = (url) => url;
parser.validateLink = (url) => /^https?:\/\//i.test(url);

type Token = ReturnType<typeof parser.parse>[number];

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? "");
}

/** What a link or a picture shows beside its text. */
function addressOf(token: Token): string {
  return [attribute(token, "href"), attribute(token, "src"), attribute(token, "title")].filter(Boolean).join(" ");
}

/** A link always shows where it goes, and a picture is never loaded. */
function Address({ token, children }: { token: Token; children: ReactNode }): ReactNode {
  const link = (
    <a className="link" href={attribute(token, "href") || attribute(token, "src")} target="_blank" rel="noreferrer">
      {reveal(addressOf(token))}
    </a>
  );
  if (token.markup === "autolink") return link;
  return (
    <>
      {children} ({link})
    </>
  );
}

function leaf(token: Token): ReactNode {
  if (token.type === "inline") return toElements(token.children ?? []);
  if (token.type === "image") return <Address token={token}>{token.content}</Address>;
  if (token.type === "code_inline") return <Code>{token.content}</Code>;
  if (token.type === "hr") return <hr />;
  if (token.type.endsWith("break")) return "\n";
  if (token.tag !== "code") return token.content;
  return (
    <div>
      {token.info && <small>{token.info}</small>}
      <CodeBlock>{token.content}</CodeBlock>
    </div>
  );
}

function branch(token: Token, children: ReactNode[]): ReactNode {
  if (token.hidden) return createElement(Fragment, null, ...children);
  if (token.tag === "a") return <Address token={token}>{createElement(Fragment, null, ...children)}</Address>;
  // An agent's heading must not pass for one of the page's own.
  if (token.type === "heading_open") return createElement("p", { className: "heading" }, ...children);
  return createElement(token.tag, { start: token.attrGet("start") ?? undefined }, ...children);
}

/** Elements are made from tokens, so no HTML is ever parsed. */
function toElements(tokens: Token[]): ReactNode {
  const open: { token?: Token; children: ReactNode[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    open.at(-1)?.children.push(closed?.token ? branch(closed.token, closed.children) : leaf(token));
  }
  return createElement(Fragment, null, ...(open[0]?.children ?? []));
}

function shownText(token: Token): string {
  if (token.type === "inline") return (token.children ?? []).map(shownText).join("");
  if (token.type.endsWith("break")) return " ";
  return token.markup === "autolink" ? "" : token.content + token.info + addressOf(token);
}

/** Markdown's words without its marks, for a place that has room for one line. */
export function gistOf(text: string): string {
  return parser.parse(text, {}).map(shownText).filter(Boolean).join(" ");
}

function letters(text: string): number {
  return text.replace(/\P{L}/gu, "").length;
}

/** Text from an agent or an operator. Where Markdown would drop a word, such as a table's spare cell, it stays plain. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  const text = revealHidden(children);
  const tokens = parser.parse(text, {});
  const whole = letters(tokens.map(shownText).join("")) >= letters(text);
  return <div className="prose markdown">{whole ? toElements(tokens) : text}</div>;
});
