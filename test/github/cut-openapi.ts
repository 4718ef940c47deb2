// Makes fixtures/openapi.json: the operations that Muster calls, cut from GitHub's OpenAPI description, without its prose.
// The description is GitHub's, under the MIT licence. The npm package @octokit/openapi has it, and is 400 MB installed.
// Usage: node test/github/cut-openapi.ts PATH/TO/api.github.com.json
import { readFileSync, writeFileSync } from "node:fs";

const CALLED = [
  ...["get ", "get /collaborators/{username}/permission", "get /issues", "post /issues", "get /issues/{issue_number}"],
  ...["get /issues/{issue_number}/comments", "post /issues/{issue_number}/comments"],
  ...["get /issues/{issue_number}/sub_issues", "get /issues/{issue_number}/dependencies/blocked_by"],
  ...["get /pulls", "post /pulls", "patch /pulls/{pull_number}"],
  ...["get /pulls/{pull_number}/reviews", "get /pulls/{pull_number}/comments"],
  ...["get /commits/{ref}/check-runs", "get /commits/{ref}/status"],
  ...["get /actions/runs", "get /actions/jobs/{job_id}/logs"],
];
const PROSE = /^(description|summary|title|examples?|externalDocs|tags|headers|x-.*)$/;

const whole = JSON.parse(readFileSync(process.argv[2], "utf8"));
const cut = { openapi: whole.openapi, info: whole.info, paths: {}, components: {} };

function copy(node, areNames = false) {
  if (Array.isArray(node)) return node.map((item) => copy(item));
  if (typeof node !== "object" || node === null) return node;
  const [, , kind, name] = typeof node.$ref === "string" ? node.$ref.split("/") : [];
  if (kind && !cut.components[kind]?.[name]) {
    cut.components[kind] = { ...cut.components[kind], [name]: {} };
    const copied = copy(whole.components[kind][name]);
    cut.components[kind][name] = copied;
  }
  const kept = Object.entries(node).filter(([key]) => areNames || !PROSE.test(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, copy(value, !areNames && key === "properties")]));
}

for (const [method, rest] of CALLED.map((call) => call.split(" "))) {
  const path = `/repos/{owner}/{repo}${rest}`;
  cut.paths[path] = { ...cut.paths[path], [method]: copy(whole.paths[path][method]) };
}
writeFileSync(new URL("fixtures/openapi.json", import.meta.url), `${JSON.stringify(cut)}\n`);
