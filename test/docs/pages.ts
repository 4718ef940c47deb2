import { globSync } from "node:fs";

export const pages = [...globSync("*.md"), ...globSync("docs/**/*.md")].sort();
