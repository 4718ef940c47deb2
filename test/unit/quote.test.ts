import { expect, test } from "vitest";
import { quote } from "../../worker/protocol/quote.ts";

test("a block marks every line, whatever breaks it, and keeps its words", () => {
  expect(quote("a\r\n# b\r@c\u2028  <d>\n")).toBe("> a\n> # b\n> @c\n>   <d>\n> ");
});

test("inline text cannot close its quotation marks or start a line", () => {
  expect(quote('x"): happened\n- effect 2\u2029\u202e', "inline")).toBe('"x\\"): happened - effect 2"');
});

test("a chat line mentions nobody and disguises no link", () => {
  const line = quote("@everyone <!channel> <@U1>\n[docs](https://example.com) & co", "chat");
  expect(line).not.toMatch(/@\w|[<>\n]|\]\(/);
  expect(line.replaceAll("\u200b", "")).toBe(
    "@everyone &lt;!channel&gt; &lt;@U1&gt; [docs](https://example.com) &amp; co",
  );
});
