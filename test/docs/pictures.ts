// Draws the README's terminal pictures from a real night with a scripted agent: `node test/docs/pictures.ts`, after a build.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { html } from "hono/html";
import { newShell } from "../support/cli.ts";

const AGENT = `
case $MUSTER_TASK in
  1) echo 'export const total = (items) => items.reduce((sum, { price }) => sum + price, 0);' > total.js ;;
  2) echo 'export const csv = (rows) => rows.join("\\\\n");' > csv.js ;;
  3) muster escalate --question "Should half a cent round up or to even?" --option Up --option "To even" > /dev/null ;;
esac
echo '{"type":"result","result":"Done.","total_cost_usd":0.8,"usage":{"input_tokens":310000}}'
`;
const FILES = {
  "agent.sh": AGENT,
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  "TODO.md": "- [ ] Add a total to the cart\n- [ ] Export orders as CSV\n- [ ] Round prices\n",
  "muster.yaml": "backlog: TODO.md\ncheck: npm test\nharness: { command: [sh, agent.sh] }\n",
};
const [COLUMN, ROW, MARGIN] = [7.8, 18, 16];

function draw(lines) {
  const width = Math.ceil(Math.max(...lines.map((line) => line.length)) * COLUMN + 2 * MARGIN);
  const rows = lines.map((line, row) => html`<text x="${MARGIN}" y="${MARGIN + 13 + row * ROW}">${line}</text>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${lines.length * ROW + 2 * MARGIN}">
<title>${lines[0]}</title>
<rect width="100%" height="100%" rx="8" fill="#16181d"/>
<g font-family="ui-monospace, Menlo, Consolas, monospace" font-size="13" fill="#dfe3ea" xml:space="preserve">
${rows.join("\n")}
</g>
</svg>
`;
}

const shell = newShell();
const cwd = join(shell.home, "shop");
mkdirSync(cwd);
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
for (const args of [
  ["init", "--initial-branch=main"],
  ["add", "--all"],
  ["commit", "-m", "Start"],
])
  execFileSync("git", ["-c", "user.name=Shop", "-c", "user.email=shop@example.com", ...args], { cwd, env: shell.env });

for (const args of [["up", "--drain"], ["review"]]) {
  const { stdout, stderr } = await shell.muster(args, { cwd });
  process.stderr.write(stderr);
  const lines = [`$ muster ${args.join(" ")}`, ...stdout.replaceAll(shell.home, "~").trimEnd().split("\n")];
  writeFileSync(new URL(`../../docs/images/${args[0]}.svg`, import.meta.url), draw(lines));
}
shell.remove();
