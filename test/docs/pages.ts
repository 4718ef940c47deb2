import { globSync } from "node:fs";

export const pages = ["README.md", ...globSync("docs/**/*.md").sort()];
