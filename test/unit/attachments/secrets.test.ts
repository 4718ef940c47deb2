import { expect, test } from "vitest";
import { blanker, secretsIn } from "../../../client/common/secrets.ts";

const blank = (text, environment = {}, files = []) => blanker(secretsIn(environment, files))(text);
// Put together here, so that no scanner takes this file for a leak.
const made = (prefix, length, letters = "a1B2") => prefix + letters.repeat(length).slice(0, length);

test.each([
  made("mst_", 64, "0f"),
  made("sk-ant-", 40),
  made("sk-", 48),
  made("sk_live_", 24),
  made("ghp_", 36),
  made("github_pat_", 60),
  made("xoxb-", 30),
  made("AKIA", 16, "A2"),
  `${made("eyJ", 20)}.${made("eyJ", 20)}.${made("", 20)}`,
])("a token of a known form is blanked, whoever holds it: %s", (token) => {
  expect(blank(`use "${token}" now`)).toBe('use "[secret]" now');
});

test("the environment's secrets are blanked as they are printed, in JSON and in an address", () => {
  const environment = {
    STRIPE_KEY: 'p@ss "word"/1',
    DATABASE_URL: "postgres://app:hunter22@db/app",
    CERT_SECRET: "first line\nsecond line",
  };
  const printed = ['p@ss "word"/1', 'p@ss \\"word\\"/1', "p%40ss%20%22word%22%2F1", "hunter22", "second line"];
  expect(blank(printed.join("|"), environment)).toBe(printed.map(() => "[secret]").join("|"));
  expect(blank(`https://me:s3cret@host/x Bearer ${made("", 24)}`)).toBe("https://me:[secret]@host/x Bearer [secret]");
});

test("a copied file's lines and values are blanked, however it was saved", () => {
  const file =
    '\ufeffexport DB_PASS="opensesame"\r\nREGION_ID=eu-0123456789abcdef # ours\r\nPIN=1234\r\nNODE_ENV=test\r\n';
  const seen = blank(
    '  1\texport DB_PASS="opensesame"\nPIN=1234\nlogin opensesame at eu-0123456789abcdef, in a test',
    {},
    [file],
  );
  expect(seen).toBe("  1\t[secret]\n[secret]\nlogin [secret] at [secret], in a test");
});

test("a private key is blanked across the pieces of a text, and a diff keeps its lines", () => {
  const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} OPENSSH PRIVATE KEY-----`);
  const [body, hash] = [made("", 70), made("", 40, "0f")];
  const next = blanker([]);
  expect(next(`+${begin}\n+${body}\n`)).toBe(`+${begin}\n+[secret]\n`);
  expect(next(`+${body}\n+${end}\n+${hash}\n`)).toBe(`+[secret]\n+${end}\n+${hash}\n`);
  expect(blank(`const start = "${begin}";${" ".repeat(8_000)}${hash}`)).toContain(hash);
});

test("ordinary text stays", () => {
  const environment = {
    ...{ PWD: "/home/me/shop", OLDPWD: "/home/me", SSH_AUTH_SOCK: "/run/agent.sock", GIT_AUTHOR_NAME: "Ada Lovelace" },
    ...{
      XDG_SESSION_TYPE: "wayland",
      USE_TOKEN: "true",
      PATH: "/usr/bin",
      MAX_TOKENS: "128000",
      GIT_CONFIG_KEY_0: "user.name",
    },
  };
  const text = `${Object.values(environment).join(" ")} task-sk-list-of-all-the-things-to-do npm_config_user_agent Bearer authentication-is-required https://host:8080/a@b ${made("", 40, "0f")}`;
  expect(blank(text, environment)).toBe(text);
});
