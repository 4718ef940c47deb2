import { expect, test } from "vitest";
import { withoutClosingKeywords } from "../../../client/common/closing-keywords.ts";
import { addressOf } from "../../../client/github/address.ts";
import { endOfLog } from "../../../client/github/failures.ts";
import { fenced, mark, markOf } from "../../../client/github/texts.ts";
import { replyFaults, requestFaults } from "../../github/openapi.ts";

test.each([
  ["git@github.com:acme/shop.js.git", {}, "https://api.github.com"],
  ["https://github.com/acme/shop.js/", {}, "https://api.github.com"],
  ["ssh://git@ssh.github.com:443/acme/shop.js", {}, "https://api.github.com"],
  ["work:other/name", { repository: "acme/shop.js" }, "https://api.github.com"],
  ["git@git.example.com:acme/shop.js", { url: "https://git.example.com/" }, "https://git.example.com/api/v3"],
  ["git@git.example.com:acme/shop.js", { url: "https://git.example.com/api/v3" }, "https://git.example.com/api/v3"],
  ["git@example.ghe.com:acme/shop.js", { url: "https://example.ghe.com" }, "https://api.example.ghe.com"],
])("%s with %j is served by %s", (remote, settings, api) => {
  expect(addressOf(remote, settings)).toMatchObject({ api, owner: "acme", repo: "shop.js" });
});

test("the token goes to no host that was guessed, and never in the clear", () => {
  expect(() => addressOf("https://github.com.example.com/acme/shop", {})).toThrow("github.url");
  expect(() => addressOf("git@github.com:acme/shop", { url: "http://example.com" })).toThrow("https://");
});

test("others' text cannot leave its code block, or pass for a mark", () => {
  expect(fenced("````\nCloses #1")).toBe("`````text\n````\nCloses #1\n`````");
  expect([markOf(mark("question", 1)), markOf(fenced(mark("question", 1)))]).toEqual([["question", "1"], []]);
});

test.each([
  ["Fixes #9, and CLOSED: acme/shop#10.", "Fixes (#9), and CLOSED: (acme/shop#10)."],
  ["resolve https://github.com/acme/shop/issues/9", "resolve (https://github.com/acme/shop/issues/9)"],
  ["Fix the prefix #9. See #10.", "Fix the prefix #9. See #10."],
])("%s closes no issue", (text, safe) => {
  expect(withoutClosingKeywords(text)).toBe(safe);
});

test("a long log keeps what leads up to its last error", () => {
  expect(endOfLog(`${"x".repeat(9_000)}\r\nexpected 2\r\n##[error]Exit 1\r\nPost job`)).toMatch(
    /^x{2900,3000}\nexpected 2\n##\[error\]Exit 1$/,
  );
});

test("GitHub's description refuses a wrong request and a wrong reply", () => {
  const url = (rest) => new URL(`http://127.0.0.1/repos/acme/shop${rest}`);
  expect(requestFaults("GET", url("/pulls?state=all"))).toEqual([]);
  expect(requestFaults("GET", url("/pulls?state=merged&label=a"))).toHaveLength(2);
  expect(requestFaults("POST", url("/pulls"), { head: "a", into: "b" })).toHaveLength(2);
  expect(replyFaults("GET", url("/issues").pathname, { status: 200, body: [{ number: "1" }] })).not.toEqual([]);
});
